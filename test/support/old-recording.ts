import { project, suite } from './project.js'
import { vendor } from './vendor.js'

export const RECORDING = '__recordings__/stored.test.js/calls-4204def4a7.json'

/** A project whose one test makes these calls and checks each `answer`. `{previous}` in a prompt is the answer before. */
export async function projectWith(recording, calls, env = {}) {
  const files = {
    'stored.test.js': suite('recordings/listed-calls.js'),
    'calls.json': JSON.stringify(calls),
    [RECORDING]: recording,
  }
  return project(files, { ...(await vendor()).env, ...env })
}

/** A file of format 1 or 2. A call's `stored` has the fields that its release wrote otherwise than they were sent. */
export function oldRecording(format_version, calls) {
  const exchanges = calls.map((call) => {
    const { prompt, more, answer, logprobs } = { ...call, ...call.stored }
    return {
      recorded_at: format_version === 2 ? '2027-01-01T00:00:00.000Z' : undefined,
      request: {
        method: 'POST',
        path: '/v1/chat/completions',
        body: { model: 'gpt-5', messages: [{ role: 'user', content: prompt }], ...more },
      },
      response: {
        status: 200,
        headers: { 'content-type': 'application/json' },
        json: {
          choices: [{ message: { content: answer }, logprobs }],
          usage: { prompt_tokens: 1, completion_tokens: 1 },
        },
      },
    }
  })
  return JSON.stringify({ format_version, test: 'calls', executions: [{ side: null, repetition: 1, exchanges }] })
}
