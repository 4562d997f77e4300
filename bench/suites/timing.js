import { get } from 'node:http'

const WARM_UP_TURNS = 10
const TIMED_TURNS = 30

const waitFor = (path) => new Promise((resolve) => get(process.env.TURNS + path, (answer) => resolve(answer.resume())))

/** Does `work` in turns with the other variants, and prints the time of all but the first turns. */
export async function timeInTurns(timesPerTurn, work) {
  let done = 0
  let timed = 0
  for (let turn = 0; turn < WARM_UP_TURNS + TIMED_TURNS; turn++) {
    await waitFor('/turn')
    const start = performance.now()
    for (let n = 0; n < timesPerTurn; n++) await work(done++)
    if (turn >= WARM_UP_TURNS) timed += performance.now() - start
  }
  await waitFor('/done')
  console.log(`timed=${timed / (TIMED_TURNS * timesPerTurn)}`)
}
