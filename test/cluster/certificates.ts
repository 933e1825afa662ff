import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";

/** Writes a self-signed cert.pem for loopback and the host `nats`, its key.pem, and itself again as ca.pem. */
export function writeCertificates(folder: string): { ca: string; cert: string; key: string } {
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) => join(folder, `${name}.pem`)) as [string, string, string];
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=nats";
  const names = "-addext subjectAltName=DNS:nats,DNS:localhost,IP:127.0.0.1";
  execFileSync("openssl", [...`${request} ${names}`.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  copyFileSync(cert, ca);
  return { ca, cert, key };
}
