import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { call } from "../data/api.ts";
import { Loaded } from "../parts/notes.tsx";

/** A plain address could not carry the token. */
async function addressOf(run: string, hash: string): Promise<string> {
  const bytes = await (await call(`api/runs/${run}/blobs/${hash}`)).arrayBuffer();
  return URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
}

export function Screenshot({ run, hash }: { run: string; hash: string }): ReactElement {
  const query = useQuery({ queryKey: ["screenshot", hash], queryFn: () => addressOf(run, hash), staleTime: "static" });
  return (
    <section>
      <h3>The page, as it loaded in a browser</h3>
      <Loaded query={query}>{(address) => <img src={address} alt="The project's page" width="100%" />}</Loaded>
    </section>
  );
}
