import { type Context, type Span as OpenSpan, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { parseKeyPairsIntoRecord, parseTraceParent } from "@opentelemetry/core";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor, RandomIdGenerator } from "@opentelemetry/sdk-trace-base";
import { InputError, messageOf } from "@planmesh/contracts";
import { type Environment, textSetting } from "@planmesh/settings";
import type { Logger } from "./logger.ts";
import type { Span, Tracing } from "./tracing.ts";

const EXPORTERS = { "http/protobuf": ProtobufExporter, "http/json": JsonExporter };
/** A command waits this long at its end for a collector that is away. */
const TIMEOUT_MS = 3_000;

function exporterFor(url: string, environment: Environment): ProtobufExporter | JsonExporter {
  const setting = (name: string): string | undefined =>
    textSetting(environment, `OTEL_EXPORTER_OTLP_TRACES_${name}`) ??
    textSetting(environment, `OTEL_EXPORTER_OTLP_${name}`);
  const protocol = setting("PROTOCOL") ?? "http/protobuf";
  if (!Object.hasOwn(EXPORTERS, protocol))
    throw new InputError(
      `Traces can't be sent by ${protocol}. Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json.`,
    );
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new InputError("OTEL_EXPORTER_OTLP_ENDPOINT is no HTTP address. Write it as http://host:4318.");
  const [headers, timeoutMillis] = [
    parseKeyPairsIntoRecord(setting("HEADERS")),
    Number(setting("TIMEOUT")) || TIMEOUT_MS,
  ];
  return new EXPORTERS[protocol as keyof typeof EXPORTERS]({ url, headers, timeoutMillis });
}

export function exportTraces(url: string, environment: Environment, role: string, logger: Logger): Tracing {
  const random = new RandomIdGenerator();
  let given: { traceId: string; spanId: string } | null = null;
  const provider = new BasicTracerProvider({
    resource: defaultResource().merge(
      resourceFromAttributes({
        ...parseKeyPairsIntoRecord(environment.OTEL_RESOURCE_ATTRIBUTES),
        "service.name": `${textSetting(environment, "OTEL_SERVICE_NAME") ?? "planmesh"}-${role}`,
      }),
    ),
    spanProcessors: [new BatchSpanProcessor(exporterFor(url, environment))],
    idGenerator: {
      generateTraceId: () => given?.traceId ?? random.generateTraceId(),
      generateSpanId: () => given?.spanId ?? random.generateSpanId(),
    },
  });
  const tracer = provider.getTracer("planmesh");

  function wrap(span: OpenSpan): Span {
    return {
      request: (name, attributes) =>
        wrap(tracer.startSpan(name, { kind: SpanKind.CLIENT, attributes }, trace.setSpan(ROOT_CONTEXT, span))),
      end(attributes, failure): void {
        span.setAttributes({ ...attributes, "error.type": failure });
        if (failure) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      },
    };
  }

  function contextOf(traceparent = ""): Context {
    const parent = parseTraceParent(traceparent);
    return parent ? trace.setSpanContext(ROOT_CONTEXT, { ...parent, isRemote: true }) : ROOT_CONTEXT;
  }

  return {
    consume: (traceparent, name, attributes) =>
      wrap(tracer.startSpan(name, { kind: SpanKind.CONSUMER, attributes }, contextOf(traceparent))),
    root(traceparent, name, startedAt): Span {
      given = parseTraceParent(traceparent);
      const span = tracer.startSpan(name, { startTime: new Date(startedAt) }, ROOT_CONTEXT);
      given = null;
      return wrap(span);
    },
    close: () =>
      provider.shutdown().catch((error: unknown) => logger.warn({ error: messageOf(error) }, "traces were not sent")),
  };
}
