import { ROLE_OF } from "@planmesh/contracts";
import { clsx } from "clsx";
import { type ReactElement, useState } from "react";
import { useRun } from "../data/run-store.ts";
import { useNow } from "../data/use-now.ts";
import { formatDuration, formatNumber } from "../format.ts";
import { Toggle } from "../parts/buttons.tsx";
import { ComponentLink } from "../parts/links.tsx";
import { Rows } from "../parts/rows.tsx";
import { matches, Search } from "../parts/search.tsx";
import { parallelism, type Span, scheduleOf, type Track } from "./schedule.ts";

const LANE_PIXELS = 18;
/** With more rows than this, the bars are thin and have no labels. */
const ROOMY_ROWS = 30;
const THIN_LANE_PIXELS = 8;
const TICKS_AT_MOST = 8;
const TICK_SECONDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1_800, 3_600];
const LEGEND = { planner: "plan", coder: "write", runner: "run", debugger: "diagnose", reviewer: "review" };

const percent = (ms: number, totalMs: number): string => `${(100 * ms) / totalMs}%`;

function ticksOf(totalMs: number): number[] {
  const least = totalMs / TICKS_AT_MOST / 1_000;
  const stepMs = 1_000 * (TICK_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 3_600) * 3_600);
  return Array.from({ length: Math.ceil((totalMs * 0.96) / stepMs) }, (_, index) => index * stepMs);
}

function TaskBar({ span, totalMs, lanePixels }: { span: Span; totalMs: number; lanePixels: number }): ReactElement {
  const { task, issuedMs, startedMs, endedMs, critical, lane } = span;
  const description = [
    `${task.kind}${task.component ? ` of ${task.component}` : ""}: ${formatDuration(endedMs - startedMs)}${task.finishedAt ? "" : " so far"}`,
    startedMs > issuedMs && `queued for ${formatDuration(startedMs - issuedMs)}`,
    critical && "on the critical path",
    task.error,
  ]
    .filter(Boolean)
    .join(", ");
  const between = (from: number, to: number): object => ({
    left: percent(from, totalMs),
    width: percent(to - from, totalMs),
    top: 4 + lane * lanePixels,
    height: lanePixels - 2,
  });
  return (
    <>
      <span className={clsx("queued", { critical })} style={between(issuedMs, startedMs)} />
      <span
        className={clsx("task", ROLE_OF[task.kind], { critical, open: !task.finishedAt })}
        style={between(startedMs, endedMs)}
        role="img"
        aria-label={description}
        title={description}
      >
        <span>{lanePixels === LANE_PIXELS && `${task.kind}${task.error ? " (fault)" : ""}`}</span>
      </span>
    </>
  );
}

export function TimelineView(): ReactElement {
  const { view, events } = useRun();
  const now = useNow(view.status === "running");
  const [search, setSearch] = useState("");
  const [onlyCritical, setOnlyCritical] = useState(false);
  const { tracks, spans, totalMs, pausedMs } = scheduleOf(view, events, now);
  // Whether an unfinished task is still queued is not known, so only finished ones count as work.
  const worked = spans.filter(({ task }) => task.startedAt);
  const levels = parallelism(worked);
  const peak = levels.reduce((most, [, tasks]) => Math.max(most, tasks), 0);
  const workMs = worked.reduce((sum, { startedMs, endedMs }) => sum + endedMs - startedMs, 0);
  const ticks = ticksOf(totalMs);
  const shown = tracks.filter(
    (track) =>
      matches(search, track.component ?? "project") && (!onlyCritical || track.spans.some(({ critical }) => critical)),
  );
  const lanePixels = shown.length > ROOMY_ROWS ? THIN_LANE_PIXELS : LANE_PIXELS;
  const row = ({ component, spans: own }: Track): ReactElement => (
    <div className="track">
      {component ? <ComponentLink id={component} /> : <span className="muted">Whole project</span>}
      <div className="lanes" style={{ backgroundSize: `${percent(ticks[1] ?? totalMs, totalMs)} 100%` }}>
        {own.map((span) => (
          <TaskBar key={span.task.id} span={span} totalMs={totalMs} lanePixels={lanePixels} />
        ))}
      </div>
    </div>
  );
  return (
    <>
      <div className="toolbar">
        <Search label="Find a component" value={search} onChange={setSearch} />
        <Toggle pressed={onlyCritical} onClick={() => setOnlyCritical(!onlyCritical)}>
          <span className="swatch critical" /> Only the critical path
        </Toggle>
        <span className="muted">
          {formatNumber(spans.length)} tasks · {formatDuration(workMs)} of work in {formatDuration(totalMs)}
          {pausedMs > 1_000 && ` · ${formatDuration(pausedMs)} of pauses left out`}
        </span>
        <span className="row toolbar-end muted small">
          {Object.entries(LEGEND).map(([role, label]) => (
            <span key={role} className="row key">
              <span className={`swatch ${role}`} /> {label}
            </span>
          ))}
          <span className="row key">
            <span className="swatch line" /> queued
          </span>
        </span>
      </div>
      <div className="timeline-head">
        <div className="track">
          <span className="muted small">In parallel: up to {peak}</span>
          <svg className="parallel" viewBox={`0 0 1000 ${peak || 1}`} preserveAspectRatio="none" aria-hidden>
            <path
              d={`M0 ${peak}${levels.map(([ms, tasks]) => `H${((1_000 * ms) / totalMs).toFixed(1)}V${peak - tasks}`).join("")}z`}
            />
          </svg>
        </div>
        <div className="track">
          <span className="muted small">Critical path</span>
          <div className="path-lane">
            {spans
              .filter(({ critical }) => critical)
              .map((span) => (
                <TaskBar key={span.task.id} span={{ ...span, lane: 0 }} totalMs={totalMs} lanePixels={LANE_PIXELS} />
              ))}
          </div>
        </div>
        <div className="track">
          <span />
          <div className="axis muted small">
            {ticks.map((ms) => (
              <span key={ms} style={{ left: percent(ms, totalMs) }}>
                {ms ? formatDuration(ms) : "0"}
              </span>
            ))}
          </div>
        </div>
      </div>
      <Rows
        label="Tasks of each component"
        items={shown}
        heightOf={({ lanes }) => Math.max(23, lanes * lanePixels + 7)}
      >
        {row}
      </Rows>
    </>
  );
}
