// Its loop starts with the first job, and keeps that job's context.
import { sleep } from './client.js'

const jobs = []
let looping = false

async function loop() {
  looping = true
  for (;;) await (jobs.shift()?.() ?? sleep(5))
}

const queued = (job) =>
  new Promise((resolve) => {
    jobs.push(() => job().then(resolve))
    if (!looping) void loop()
  })

export async function twice(job) {
  await queued(job)
  await queued(job)
}
