import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import OpenAI from 'openai'
import { afterAll } from 'vitest'

const { OpenAIInstrumentation } = await import(process.env.TRACER)
const spans = new InMemorySpanExporter()
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spans)] }).register()
new OpenAIInstrumentation().manuallyInstrument(OpenAI)

afterAll(() => console.log(`${spans.getFinishedSpans().length} spans`))
