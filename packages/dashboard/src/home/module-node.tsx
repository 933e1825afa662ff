import type { NodeProps } from "@xyflow/react";
import { FileCode, Folder, TriangleAlert } from "lucide-react";
import { memo, type ReactElement, use } from "react";
import { counted, formatNumber } from "../format.ts";
import { type ComponentNode, NodeCard } from "../graph/node.tsx";
import { FINDING_NAMES, MapContext } from "./map.ts";

export const ModuleNode = memo(({ id, data }: NodeProps<ComponentNode>): ReactElement => {
  const { components, health } = use(MapContext);
  const { purpose = "", delegates = {} } = components.get(id)?.contract ?? {};
  const { lines = 0, findings = [] } = health?.get(id) ?? {};
  const faults = [...new Set(findings.map(({ kind }) => FINDING_NAMES[kind]))].join(", ");
  const isFolder = id.endsWith("/");
  const size = isFolder
    ? counted(Object.keys(delegates).length, "item")
    : lines > 0
      ? counted(lines, "line")
      : "module";
  const Icon = faults ? TriangleAlert : isFolder ? Folder : FileCode;
  const hidesFindings = data.hidden.some((below) => health?.get(below)?.findings.length);
  return (
    <NodeCard
      id={id}
      data={data}
      tone={faults ? "warn" : "plain"}
      state={faults || size}
      mark={<Icon className="mark" aria-hidden />}
      purpose={purpose}
      remark={faults && lines > 0 ? size : ""}
      summary={
        <>
          {hidesFindings && <TriangleAlert className="mark warn" role="img" aria-label="with findings" />}
          {formatNumber(data.hidden.length)}
        </>
      }
    />
  );
});
