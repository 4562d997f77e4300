import { expect, test } from 'vitest'
import { digestOf } from '../../src/replay/requests/digest.js'
import { record, replay } from '../support/one-exchange.js'

// The forms are those of @mastra/core 1.85 and @mastra/memory 1.41.
const RECALL = 'The following messages were remembered from a different conversation:\n'
const OBSERVER = 'You are the memory consciousness of an AI assistant.'
const MEMORY = 'The following observations block contains your memory of past conversations with this user.'

const asked = (...texts) => ({ messages: texts.map((content) => ({ role: 'system', content })) })
const matches = (before, now) => replay(record(before, '{}'), now) !== undefined
const recalled = (day, time) =>
  `\nthe following messages are from 2027, ${day}\nMessage from previous conversation at ${time}: User: Hi\n`

test.for([
  [RECALL, recalled('Jan, 4', '8:57 PM'), recalled('Feb, 15', '10:02 AM')],
  [
    OBSERVER,
    'Jan 4 2027:\nUser (8:57 PM): Hi\nAssistant: Hi',
    'Jan 5 2027:\nUser (9:00 PM): Hi\nAssistant (9:01 PM): Hi',
  ],
  [OBSERVER, 'User: Hi\nTool Call stock: {}', 'User: Hi\nJan 6 2027:\nTool Call stock (12:00\u202fAM): {}'],
  [
    OBSERVER,
    '--- message boundary (2027-01-04T21:05:15.033Z) ---',
    '--- message boundary (2027-02-05T01:00:00.000Z) ---',
  ],
  [MEMORY, 'Date: Jan 4, 2027 (today)', 'Date: Jan 4, 2027 (2 weeks ago)'],
  [MEMORY, '(meaning Jan 5, 2027 - tomorrow)', '(meaning Jan 5, 2027 - 1 month ago, likely already happened)'],
])('Mastra’s clock is ignored in Mastra’s prompts alone: %#', ([signature, before, now]) => {
  expect(matches(asked(signature, before), asked(signature, now))).toBe(true)
  expect(matches(asked(before), asked(now))).toBe(false)
})

test.for([
  ['User: Come at 8:57 PM', 'User: Come at 9:00 PM'],
  ['Jan 5 2027:\nDentist', 'Mar 9 2027:\nDentist'],
  ['Due Jan 1, 2027 (30 days ago)', 'Due Jan 1, 2027 (in 3 days)'],
])('a time that the user wrote is still compared: %j', ([before, now]) => {
  expect(matches(asked(OBSERVER, before), asked(OBSERVER, now))).toBe(false)
})

test('a digest that was stored with the time in it still matches at that time', () => {
  const said = 'User (8:57 PM): password: Xk9mP2vL8qRw'
  const exchange = record(asked(OBSERVER, said), '{}')
  Object.assign(exchange.request.body.messages[1].content, digestOf(said, true))
  expect(replay(exchange, asked(OBSERVER, said))).toBeDefined()
})
