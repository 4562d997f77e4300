// One function per client. Each makes a call through `base`, and lets errors through.
import { createAnthropic } from '@ai-sdk/anthropic'
import { createGoogleGenerativeAI } from '@ai-sdk/google'
import { createOpenAI } from '@ai-sdk/openai'
import Anthropic from '@anthropic-ai/sdk'
import * as aws from '@aws-sdk/client-bedrock-runtime'
import { GoogleGenAI } from '@google/genai'
import { ChatOpenAI } from '@langchain/openai'
import { NodeHttpHandler } from '@smithy/node-http-handler'
import { generateText, streamText } from 'ai'
import axios from 'axios'
import nodeFetch from 'node-fetch'
import OpenAI from 'openai'
import { captureFetch } from 'quickstarted/test'
import * as undici from 'undici'

const apiKey = 'dummy-key-0123456789'
const messages = [{ role: 'user', content: 'hello' }]
const chat = { model: 'gpt-5', messages }
const chatStream = { ...chat, stream: true, stream_options: { include_usage: true } }
const claude = { model: 'claude-opus-5', max_tokens: 100, messages }
const gemini = { model: 'gemini-3', contents: 'hello' }
const converse = { modelId: 'us.claude:0', messages: [{ role: 'user', content: [{ text: 'hello' }] }] }
const invoke = { modelId: 'us.claude:0', body: JSON.stringify({ messages }) }

async function drain(stream) {
  let items = 0
  for await (const _ of await stream) items++
  if (items === 0) throw new Error('the stream was empty')
}

const openai = (base, fetch) => new OpenAI({ apiKey, baseURL: `${base}/v1`, fetch })
const anthropic = (base) => new Anthropic({ apiKey, baseURL: base })
const google = (baseUrl) => new GoogleGenAI({ apiKey, httpOptions: { baseUrl } }).models
const bedrock = (endpoint, requestHandler) =>
  new aws.BedrockRuntimeClient({
    endpoint,
    requestHandler,
    region: 'us-east-1',
    credentials: { accessKeyId: 'AKIADUMMYKEY', secretAccessKey: apiKey },
  })
const langchain = (base) => new ChatOpenAI({ apiKey, model: 'gpt-5', configuration: { baseURL: `${base}/v1` } })
const http2Base = (base) => base.replace(process.env.VENDOR, process.env.VENDOR_HTTP2)

const aiModels = {
  openai: (base) => createOpenAI({ apiKey, baseURL: `${base}/v1` })('gpt-5'),
  anthropic: (base) => createAnthropic({ apiKey, baseURL: `${base}/v1` })('claude-opus-5'),
  google: (base) => createGoogleGenerativeAI({ apiKey, baseURL: `${base}/v1beta` })('gemini-3'),
}

export const CLIENTS = {
  'openai chat': (base) => openai(base).chat.completions.create(chat),
  'openai chat stream': (base) => drain(openai(base).chat.completions.create(chatStream)),
  'openai responses': (base) => openai(base).responses.create({ model: 'gpt-5', input: 'hello' }),
  'openai responses stream': (base) =>
    drain(openai(base).responses.create({ model: 'gpt-5', input: 'hello', stream: true })),
  'openai embeddings': (base) =>
    openai(base).embeddings.create({ model: 'embedder', input: 'hello', encoding_format: 'float' }),
  anthropic: (base) => anthropic(base).messages.create(claude),
  'anthropic stream': (base) => anthropic(base).messages.stream(claude).finalMessage(),
  google: (base) => google(base).generateContent(gemini),
  'google stream': (base) => drain(google(base).generateContentStream(gemini)),
  ...Object.fromEntries(
    Object.entries(aiModels).flatMap(([name, model]) => [
      [`ai ${name}`, (base) => generateText({ model: model(base), prompt: 'hello' })],
      [
        `ai ${name} stream`,
        (base) => drain(streamText({ model: model(base), prompt: 'hello', onError() {} }).textStream),
      ],
    ]),
  ),
  langchain: (base) => langchain(base).invoke('hello'),
  'langchain stream': (base) => drain(langchain(base).stream('hello')),
  'aws converse over HTTP/2': (base) => bedrock(http2Base(base)).send(new aws.ConverseCommand(converse)),
  'aws converse stream over HTTP/2': async (base) =>
    drain((await bedrock(http2Base(base)).send(new aws.ConverseStreamCommand(converse))).stream),
  'aws invoke over HTTP/2': (base) => bedrock(http2Base(base)).send(new aws.InvokeModelCommand(invoke)),
  'aws invoke stream over HTTP/2': async (base) =>
    drain((await bedrock(http2Base(base)).send(new aws.InvokeModelWithResponseStreamCommand(invoke))).body),
  'aws converse stream': async (base) =>
    drain((await bedrock(base, new NodeHttpHandler()).send(new aws.ConverseStreamCommand(converse))).stream),
  'axios with gzip': (base) => axios.post(`${base}/gzip/v1/chat/completions`, chat),
  'axios stream with brotli': (base) => axios.post(`${base}/br/v1/chat/completions`, chatStream),
  'node-fetch': (base) => openai(`${base}/gzip`, nodeFetch).chat.completions.create(chat),
  'undici fetch, unwrapped': (base) => drain(openai(`${base}/gzip`, undici.fetch).chat.completions.create(chatStream)),
  'undici fetch in captureFetch': (base) => openai(base, captureFetch(undici.fetch)).chat.completions.create(chat),
  'node-fetch in captureFetch': (base) => openai(base, captureFetch(nodeFetch)).chat.completions.create(chat),
}
