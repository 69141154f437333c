import { render } from "preact";

import { App } from "./app";
import { redeemLink } from "./sign_in";

addEventListener("hashchange", redeemLink);
await redeemLink();
render(<App />, document.body);
