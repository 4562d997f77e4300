// It is loaded before the meter saves the real clock.
const now = performance.now.bind(performance)
let skipped = 0

performance.now = () => now() + skipped

globalThis.skipMinutes = (minutes) => {
  skipped += minutes * 60_000
}
