const { Worker } = require('node:worker_threads')

new Worker('console.log(globalThis.own)', { eval: true })
