// undici is CommonJS. Loaded lazily by its own name, its chunk in a split bundle would have no named exports.
export { Agent, EnvHttpProxyAgent, fetch, interceptors, request } from "undici";
