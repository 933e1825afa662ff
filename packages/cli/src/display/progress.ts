import type { Progress } from "@planmesh/app/request";
import type { RunView } from "@planmesh/client/view";
import type { RunEvent } from "@planmesh/contracts";
import truncate from "cli-truncate";
import { createLogUpdate } from "log-update";
import { describeEvent } from "./events.ts";
import { frameOf } from "./frame.ts";
import { type Output, render } from "./output.ts";
import { firstLine } from "./words.ts";

const FRAME_MS = 200;

function liveTree(view: RunView): Progress {
  const screen = process.stderr;
  const update = createLogUpdate(screen, { showCursor: true });
  const draw = (): void => {
    const lines = frameOf(view, Math.max(4, (screen.rows || 24) - 2), Date.now());
    update(
      lines.map((line) => truncate(render(line, screen).replaceAll("\t", " "), (screen.columns || 80) - 1)).join("\n"),
    );
  };
  const timer = setInterval(draw, FRAME_MS);
  return {
    show: () => {},
    close(): void {
      clearInterval(timer);
      draw();
      update.done();
    },
  };
}

function plainLines(view: RunView, output: Output): Progress {
  return {
    show(event: RunEvent): void {
      const described = describeEvent(event);
      if (!described) return;
      const seconds = (Date.parse(event.time) - Date.parse(view.startedAt ?? event.time)) / 1_000;
      const about = "component" in event.data && event.data.component ? `${event.data.component}: ` : "";
      output.note(`${seconds.toFixed(1).padStart(6)} s  ${about}${firstLine(described.headline)}`);
    },
    close: () => {},
  };
}

/** A live tree in a terminal, plain lines otherwise; and with `--json`, the events themselves as well. */
export function openProgress(view: RunView, output: Output): Progress {
  const sharesScreen = output.isJson && process.stdout.isTTY;
  const isLive = process.stderr.isTTY && process.env.TERM !== "dumb" && !sharesScreen;
  const progress = isLive ? liveTree(view) : plainLines(view, output);
  return {
    show(event: RunEvent): void {
      if (output.isJson) output.json(event, 0);
      progress.show(event);
    },
    close: progress.close,
  };
}
