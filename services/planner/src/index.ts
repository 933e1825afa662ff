import type { Service, ServiceOptions } from "@planmesh/bus";
import { startModelWorker } from "@planmesh/worker";
import { planChange } from "./change.ts";
import { choosePackages, plan } from "./plan.ts";
import { replan } from "./replan.ts";

export { plan, planChange };

export function startPlanner(options: ServiceOptions): Promise<Service> {
  return startModelWorker("planner", options, (input, context) => {
    switch (input.kind) {
      case "plan":
        return plan(input, context);
      case "packages":
        return choosePackages(input, context);
      case "replan":
        return replan(input, context);
      case "change":
        return planChange(input, context);
    }
  });
}
