// Each function starts a long-lived child, and gives `send`, which has it work on a prompt, and `stop`.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { post } from './client.js'

export async function mcpServer() {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js')
  const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js')
  const { VENDOR, LOOP = '' } = process.env
  const client = new Client({ name: 'test', version: '1.0.0' })
  await client.connect(new StdioClientTransport({ command: 'node', args: ['mcp-server.js'], env: { VENDOR, LOOP } }))
  const send = async (prompt) => (await client.callTool({ name: 'summarise', arguments: { prompt } })).content[0].text
  return { send, stop: () => client.close() }
}

export async function webServer() {
  const child = spawn(process.execPath, ['web-server.js'])
  const url = `http://127.0.0.1:${Number(await once(child.stdout, 'data'))}/api/chat`
  const send = async (prompt) => (await post(url, { model: 'gpt-5', messages: [prompt] })).text()
  return { send, stop: () => void child.kill(), url }
}

export function workerThread(options) {
  const thread = new Worker('./thread.js', options)
  const send = async (prompt) => {
    thread.postMessage(prompt)
    return (await once(thread, 'message'))[0]
  }
  return { send, stop: () => thread.terminate() }
}

export const STARTERS = { mcpServer, webServer, workerThread }
