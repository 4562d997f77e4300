import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { createGoogleGenerativeAI } from '@ai-sdk/google'
import { generateText, stepCountIs, streamText, tool } from 'ai'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { VENDOR } from './client.js'

const model = createGoogleGenerativeAI({ apiKey: 'dummy', baseURL: `${VENDOR}/v1beta` })('gemini-3')
const system = `The project is in ${import.meta.dirname} and your notes in ${homedir()}/notes.`

const save = tool({
  inputSchema: z.object({ path: z.string() }),
  execute({ path }, { toolCallId }) {
    writeFileSync(path, '')
    return `saved ${path} for ${toolCallId}`
  },
})

test.for([generateText, streamText])('%#', async (generate) => {
  const folder = mkdtempSync(`${tmpdir()}/work-`)
  const prompt = `Work in ${folder}`
  const result = await generate({ model, system, tools: { save }, stopWhen: stepCountIs(5), prompt })
  await result.text
  expect(readdirSync(folder)).toEqual(['1.txt', '3.txt'])
})
