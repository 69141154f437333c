import { render } from "preact";

import { SignIn, redeemLink } from "./sign_in";
import "./theme";

await redeemLink();
render(<SignIn />, document.body);
