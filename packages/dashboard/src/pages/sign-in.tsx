import type { ReactElement } from "react";
import { ApiError, call } from "../data/api.ts";
import { signInWith } from "../data/token.ts";
import { Field, Form, type Typed } from "../parts/forms.tsx";
import { Page } from "./page.tsx";

async function signIn(typed: Typed): Promise<void> {
  const text = typed("token")?.trim() ?? "";
  const inLink = /#token=([^&]+)/.exec(text)?.[1];
  const given = inLink ? decodeURIComponent(inLink) : text;
  if (!given) throw new Error('Paste the link that "planmesh up" printed.');
  if (!/^[!-~]+$/.test(given)) throw new Error("A token has no spaces or accents. Paste it again.");
  await call("api/runs?limit=1", { headers: { authorization: `Bearer ${given}` } }).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
    throw new Error('The token is wrong. Paste the link that "planmesh up" printed when it last started.');
  });
  signInWith(given);
}

export function SignInPage(): ReactElement {
  return (
    <Page
      narrow
      title="This dashboard needs its token"
      about='Open the link that "planmesh up" printed, or paste it here. Your place and what you have typed are kept. A gateway that starts again has a new token, unless PLANMESH_GATEWAY_TOKEN is set.'
    >
      <Form verb="Open" send={signIn}>
        <Field label="Link or token" name="token" type="password" required autoFocus />
      </Form>
    </Page>
  );
}
