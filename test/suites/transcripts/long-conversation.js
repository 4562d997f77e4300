import { test } from 'vitest'
import { post } from './client.js'

const TURNS = Number(process.env.TURNS)
const user = (content) => ({ role: 'user', content })

/** The ways in which an agent may send its history. */
const SHAPES = {
  'a list of messages': (history) => history.map(user),
  'one growing string': (history) => [user(`${history.join(' ')} Answer now.`)],
  'a first message with a time in it': (history, turn) => [
    user(`${turn} minutes in. ${'Be kind. '.repeat(200)}`),
    ...history.map(user),
  ],
  'a sliding window': (history) => history.slice(-TURNS / 2).map(user),
}

test('a', { timeout: 0 }, async () => {
  const history = []
  for (let turn = 0; turn < TURNS; turn++) {
    history.push(`Turn ${turn}. `.repeat(20), 'Go on.')
    const messages = SHAPES[process.env.SHAPE](history, turn)
    await (await post('/v1/chat/completions', { model: 'gpt-5', messages })).text()
  }
})
