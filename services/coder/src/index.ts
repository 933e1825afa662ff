import type { Service, ServiceOptions } from "@planmesh/bus";
import { startModelWorker } from "@planmesh/worker";
import { write } from "./write.ts";

export function startCoder(options: ServiceOptions): Promise<Service> {
  return startModelWorker("coder", options, write);
}
