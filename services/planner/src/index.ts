import type { Service, ServiceOptions } from "@planmesh/bus";
import { startModelWorker } from "@planmesh/worker";
import { planChange } from "./change.ts";
import { choosePackages, plan } from "./plan.ts";
import { replan } from "./replan.ts";

export function startPlanner(options: ServiceOptions): Promise<Service> {
  return startModelWorker("planner", options, (input, assignment) => {
    switch (input.kind) {
      case "plan":
        return plan(input, assignment);
      case "packages":
        return choosePackages(input, assignment);
      case "replan":
        return replan(input, assignment);
      case "change":
        return planChange(input, assignment);
    }
  });
}
