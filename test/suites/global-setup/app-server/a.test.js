import { test } from 'vitest'
import { post } from './client.js'

const { APP } = process.env

test('gateway', async () => (await post(`${APP}/v1/chat/completions`, { model: 'gpt-5' })).json())

test('app', async () => (await post(`${APP}/ask`, {})).json())
