import { appendFileSync } from 'node:fs'

export const log = (word) => appendFileSync(process.env.LOG, `${word} `)
