import { InputError } from "@planmesh/contracts";

const SECRET = new RegExp(
  [
    /(^|\/)\.env(rc|\.(?!example$|sample$|template$|dist$)[^/]+)?$/,
    /(^|\/)\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)$/,
    /(^|\/)\.(ssh|aws|gnupg|kube)\//,
    /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/,
    /\.(env|pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfvars)$/,
    /(^|[/._-])(credentials?|secrets?|passwords?|service[_-]?account|api[_-]?keys?)(\.(json|ya?ml|toml|ini|cfg|conf|txt|csv|xml|properties))?$/,
    /(^|\/)client_secret[^/]*\.json$/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

/** By its name alone. */
export function looksSecret(path: string): boolean {
  return SECRET.test(path);
}

export function refuseSecret(path: string): void {
  if (!looksSecret(path)) return;
  throw new InputError(
    `${path} looks as if it holds secrets, and a sample is sent to the model and committed. Give a copy with made-up values, under another name.`,
  );
}
