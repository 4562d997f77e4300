import { createServer } from 'node:http'
import { expect, test } from 'vitest'
import { projectOf } from '../support/project.js'
import { listen } from '../support/vendor.js'

const json = (body) => ['application/json', body]
const stream = (body) => ['text/event-stream', body]
const chunk = (finish_reason) =>
  `data: ${JSON.stringify({ choices: [{ delta: { content: 'ri' }, finish_reason }] })}\n\n`
const whole = (finish_reason) => JSON.stringify({ choices: [{ message: { content: 'ri' }, finish_reason }] })
const counts = { choices: [], usage: { prompt_tokens: 5, completion_tokens: 1 } }
const start = { type: 'message_start', message: { content: [], usage: { input_tokens: 5, output_tokens: 1 } } }

const THE_VENDORS = {
  'a stream without its end': stream(chunk(null)),
  'a stream of Anthropic without its end': stream(`event: message_start\ndata: ${JSON.stringify(start)}\n\n`),
  'only the blanks that keep a connection open': json('\n\n'),
  'half of a body': json(whole('stop').slice(0, 20)),
  'a lack of capacity': json(whole('insufficient_system_resource')),
}
const THE_SIDES = {
  'a stream that reached its length': stream(chunk('length')),
  'a stream without a finish reason': stream(`${chunk(null)}data: [DONE]\n\n`),
  'a stream that ends with its usage': stream(`${chunk(null)}data: ${JSON.stringify(counts)}\n\n`),
  'a body without a finish reason': json(whole(null)),
}

test('an answer that the vendor cut short under a 200 counts against no side', async () => {
  const answers = { ...THE_VENDORS, ...THE_SIDES }
  const server = createServer((request, response) => {
    const [type, body] = Object.values(answers)[request.url.split('/')[1]]
    request.resume().on('end', () => response.writeHead(200, { 'content-type': type }).end(body))
  })
  const env = { VENDOR: (await listen(server)).url, ANSWERS: JSON.stringify(Object.keys(answers)) }
  const { evidence } = await projectOf('missing/cut-short.js', env).run()
  const endings = evidence.tests[0].executions.map((each) => [each.case, each.missing ?? each.classification])
  expect(Object.fromEntries(endings)).toEqual(
    Object.fromEntries(Object.keys(answers).map((name) => [name, name in THE_VENDORS ? 'vendor' : 'failed'])),
  )
  // A call that is `unreported` would let no further one go under a limit on spend.
  const cutStream = evidence.tests[0].executions.find((each) => each.case === 'a stream without its end')
  expect(cutStream.records).toMatchObject([{ usage_gap: 'network_error' }])
})
