import type { PropsWithChildren, ReactElement } from "react";
import { linkWith, useRoute } from "../data/route.ts";
import { useShownState } from "../data/run-store.ts";
import { Mark } from "./badges.tsx";

/** Opens the component beside the current view. */
export function ComponentLink({ id }: { id: string }): ReactElement {
  const route = useRoute();
  const state = useShownState(id);
  return (
    <a className="component-link" href={linkWith(route, { component: id })} title={id}>
      {state && <Mark status={state} />}
      <span className="clip">{id}</span>
    </a>
  );
}

export function Tab({ link, current, children }: PropsWithChildren<{ link: string; current: boolean }>): ReactElement {
  return (
    <a href={link} aria-current={current ? "page" : undefined}>
      {children}
    </a>
  );
}
