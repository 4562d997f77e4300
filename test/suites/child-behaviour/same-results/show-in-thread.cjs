const { readFileSync } = require('node:fs')
const { Worker } = require('node:worker_threads')

new Worker(readFileSync('show-process.cjs', 'utf8'), { eval: true, execArgv: ['--no-warnings'] })
