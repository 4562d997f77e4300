import { inject, test } from 'vitest'
import { log } from './log.js'

test('a', () => log(inject('word')))
