import { calendarTime } from '../basics/clock.js'
import { RowFile } from './row-file.js'
import { uniqueNumber } from './unique-number.js'

/** A row with an `id` books `ms` from the first free moment after `at`. One without moves every booking by `ms`. */
const COLUMNS = ['id', 'at', 'ms'] as const

export interface Departure {
  start: number
  /** How far the timetable had been moved by then. */
  moved: number
}

/** Stretches of time that the processes of a run book one after another. Each works out the same times from one file. */
export class Timetable {
  /** When the latest booking starts and ends. Both are 0 until there is one. */
  lastStart = 0
  nextFree = 0
  lastLength: number | undefined
  private moved = 0
  private readonly rows: RowFile<(typeof COLUMNS)[number]>

  /** `onError` hears that the file cannot be used. The timetable then holds nobody back. */
  constructor(
    path: string,
    private readonly onError: (error: unknown) => void,
  ) {
    this.rows = new RowFile(path, COLUMNS)
  }

  book(ms: number): Departure {
    const id = uniqueNumber()
    const at = calendarTime()
    this.tryTo(() => this.rows.append({ id, at, ms }))
    return this.catchUp(id) ?? { start: at, moved: this.moved }
  }

  /** It is negative once the start has passed. */
  msUntil({ start, moved }: Departure): number {
    this.catchUp()
    return start + this.moved - moved - calendarTime()
  }

  /** Puts off every booking that has not started or, with a negative time, brings it forward. */
  move(ms: number): void {
    this.tryTo(() => this.rows.append({ ms }))
  }

  /** Gives the booking with this id, if it is among the news. */
  catchUp(wanted?: number): Departure | undefined {
    let found: Departure | undefined
    this.tryTo(() => {
      for (const { id, at, ms } of this.rows.news()) {
        if (id === 0) {
          this.moved += ms
          this.lastStart += ms
          this.nextFree += ms
          continue
        }
        this.lastStart = Math.max(this.nextFree, at)
        this.nextFree = this.lastStart + ms
        this.lastLength = ms
        if (id === wanted) found = { start: this.lastStart, moved: this.moved }
      }
    })
    return found
  }

  close(): void {
    this.tryTo(() => this.rows.close())
  }

  private tryTo(action: () => void): void {
    try {
      action()
    } catch (error) {
      this.onError(error)
    }
  }
}
