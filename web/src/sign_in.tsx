import { signal } from "@preact/signals";

import { signIn } from "./api";

const problem = signal("");

/** Signs in with the code of a link from `quern serve`, if the address has one. */
export async function redeemLink(): Promise<void> {
  const code = location.hash.match(/^#code=(.*)/)?.[1];
  if (code === undefined) return;
  history.replaceState(null, "", location.pathname);
  await signIn({ code }).catch((error: Error) => (problem.value = error.message));
}

export function SignIn() {
  async function submit(event: SubmitEvent) {
    event.preventDefault();
    const secret = String(new FormData(event.target as HTMLFormElement).get("secret")).trim();
    problem.value = "";
    await signIn({ secret }).catch((error: Error) => (problem.value = error.message));
  }
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="icon.svg" alt="" width="44" height="44" />
        <h1>Sign in to Quern</h1>
        <p class="muted">
          Open the link that <code>quern serve</code> printed, or paste the secret. It is in the
          store's <code>secret</code> file, unless you set your own.
        </p>
        <label>
          Secret
          <input
            name="secret"
            type="password"
            autocomplete="current-password"
            required
            ref={(input) => input?.focus()}
          />
        </label>
        {problem.value && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
        <button class="primary">Sign in</button>
      </form>
    </main>
  );
}
