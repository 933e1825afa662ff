import type { Progress } from "@planmesh/app/request";
import type { RunView } from "@planmesh/client/view";
import type { RunEvent } from "@planmesh/contracts";
import truncate from "cli-truncate";
import { createLogUpdate } from "log-update";
import { describeEvent } from "./events.ts";
import { frameOf } from "./frame.ts";
import { type Line, type Output, render } from "./output.ts";
import { firstLine } from "./words.ts";

const FRAME_MS = 200;

/** A live tree in a terminal, plain lines otherwise; and with `--json`, the events themselves as well. */
export function openProgress(view: RunView, output: Output, withEvents: boolean, aside = false): Progress {
  const screen = process.stderr;
  const isLive = screen.isTTY && process.env.TERM !== "dumb" && !(output.isJson && withEvents && process.stdout.isTTY);
  const update = isLive ? createLogUpdate(screen, { showCursor: true }) : undefined;
  const fitted = (line: Line): string =>
    truncate(render(line, screen).replaceAll("\t", " "), (screen.columns || 80) - 1);
  const draw = (): void =>
    update?.(
      frameOf(view, Math.max(4, (screen.rows || 24) - 2), Date.now())
        .map(fitted)
        .join("\n"),
    );
  const timer = setInterval(draw, FRAME_MS);
  return {
    show(event: RunEvent): void {
      // The last event of the command's own run stays the last line.
      if (output.isJson && aside) output.json(event, 0);
      else if (output.isJson && withEvents) output.event(event, event.type === "planmesh.run.succeeded");
      const described = isLive ? undefined : describeEvent(event);
      if (!described) return;
      const seconds = (Date.parse(event.time) - Date.parse(view.startedAt ?? event.time)) / 1_000;
      const about = "component" in event.data && event.data.component ? `${event.data.component}: ` : "";
      output.note(`${seconds.toFixed(1).padStart(6)} s  ${about}${firstLine(described[0])}`);
    },
    close(): void {
      clearInterval(timer);
      draw();
      update?.done();
    },
  };
}
