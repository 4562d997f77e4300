import { ab } from 'quickstarted/test'
import { expect } from 'vitest'

const body = (_, context) => expect(context.input.is).toBe(context.case)

ab('object', { sides: { a: 1, b: 2 }, cases: { x: { is: 'x' }, y: { is: 'y' } } }, body)

const list = [
  { name: 'x', id: 7, is: 'x' },
  { id: 0, is: '0' },
]

ab('list', { sides: { a: 1 }, cases: list }, body)
