import { basename } from 'node:path'
import { test } from 'vitest'
import { post } from './client.js'

const name = basename(import.meta.filename, '.test.js')

test(name, async () => (await post(process.env.APP, { model: 'gpt-5', messages: [name] })).text())
