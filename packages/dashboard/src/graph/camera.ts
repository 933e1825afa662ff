import { useReactFlow, type Viewport } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import type { Layout, Size } from "./layout.ts";

export const MARGIN = 28;
/** A graph that would have to be smaller than this to fit is shown in part, at `READING_ZOOM`. */
const SMALLEST_ZOOM = 0.55;
const READING_ZOOM = 0.75;
const LARGEST_ZOOM = 1.15;

export interface Camera {
  /** Shows all of the graph, however small, and follows it again as it grows. */
  fit(): void;
  /** The user has moved the view, so it stays where they put it. */
  hold(): void;
}

/** Where to start drawing on one axis: centred if it fits, or else around `focus` with no more than a margin empty. */
function offset(window: number, drawing: number, focus: number): number {
  if (drawing + 2 * MARGIN <= window + 1) return (window - drawing) / 2;
  return Math.min(MARGIN, Math.max(window - MARGIN - drawing, window / 2 - focus));
}

/** Keeps the graph in the window as either changes, and `focus` in sight. */
export function useCamera(layout: Layout, window: Size, focus: string | undefined): Camera {
  const flow = useReactFlow();
  const held = useRef(false);
  const place = layout.places.get(focus ?? "") ?? [...layout.places.values()][0] ?? { x: 0, y: 0 };
  const [x, y] = [place.x + layout.node.width / 2, place.y + layout.node.height / 2];
  const whole = Math.min(
    LARGEST_ZOOM,
    (window.width - 2 * MARGIN) / layout.width,
    (window.height - 2 * MARGIN) / layout.height,
  );
  const at = (zoom: number): Viewport => ({
    zoom,
    x: offset(window.width, layout.width * zoom, x * zoom),
    y: offset(window.height, layout.height * zoom, y * zoom),
  });

  const follow = useEffectEvent((_change: string): void => {
    if (!held.current) return void flow.setViewport(at(whole < SMALLEST_ZOOM ? READING_ZOOM : whole));
    const now = flow.getViewport();
    const [left, top] = [now.x + x * now.zoom, now.y + y * now.zoom];
    const inSight = left > 0 && left < window.width && top > 0 && top < window.height;
    if (focus && !inSight) void flow.setViewport(at(now.zoom));
  });
  const change = [layout.width, layout.height, window.width, window.height, focus, flow.viewportInitialized].join();
  useEffect(() => follow(change), [change]);

  return {
    fit: () => {
      held.current = false;
      void flow.setViewport(at(whole));
    },
    hold: () => {
      held.current = true;
    },
  };
}
