import type { Launch } from '../basics/node-internals.js'
import { randomName } from '../basics/originals.js'
import type { NoticeBoard } from '../context/notice-board.js'
import { ticketFor } from '../context/tickets.js'
import type { Entry, Execution, Session } from '../meter/execution.js'
import { bookUnmetered } from '../meter/unmetered.js'
import { addressesIn, type Holder, holderNote, withAlias } from './gateway/address.js'
import type { Gateway } from './gateway/gateway.js'
import type { UnknownToPreload } from './inheritance.js'
import type { UnknownProgram } from './launch.js'

/** One unknown program, with its record in the starter's session and those in the sessions of its writers. */
interface Booking {
  program: UnknownProgram
  entry: Entry
  ofWriters: Entry[]
  writersNote: string
}

/** Bounds the note that lists a program's writers. Beyond it, the oldest writers' records cannot be taken back. */
const MOST_WRITERS = 100

const ticketsOf = (entries: Entry[]) => entries.flatMap((entry) => ticketFor(entry.session, entry) ?? [])

/**
 * The records that stand for what one launch may spend unseen. They are booked before it starts. Our preload takes
 * back that of a program which proves to be Node, and the gateway those of a launch that sends it a model call.
 */
export class UnmeteredRecords {
  private readonly bookings: Booking[]
  private readonly bookedFor = new WeakSet<Execution>()
  /** The gateway's addresses that the launch was given, each with what its note says beside the records. */
  private readonly held = new Map<string, Omit<Holder, 'records'>>()

  constructor(
    private readonly board: NoticeBoard,
    private readonly gateway: Gateway,
    session: Session,
    programs: UnknownProgram[],
    private readonly hasKey: boolean,
  ) {
    this.bookedFor.add(session.execution)
    const distinct = new Map(programs.map((program) => [`${program.file} ${program.name}`, program]))
    this.bookings = [...distinct.values()].map((program) => {
      return { program, entry: this.book(session, program), ofWriters: [], writersNote: `writers-${randomName()}` }
    })
  }

  get exist(): boolean {
    return this.bookings.length > 0
  }

  forPreload(): UnknownToPreload[] {
    return this.bookings.map(({ program, entry, writersNote }) => {
      return { file: program.isOtherNode ? undefined : program.file, record: entry.key(), writersNote }
    })
  }

  /** The gateway cannot see who calls it, so this notes the launch under each of its addresses, and returns them. */
  hold(launch: Launch, name: string, isGrandchild: boolean): string[] {
    const { board, gateway } = this
    for (const given of addressesIn([...launch.args, ...launch.envPairs].join(' '))) {
      // A grandchild inherits the child's address, and its calls go under the child's name.
      const parent = isGrandchild ? board.read<Holder>(holderNote(given)) : undefined
      // If two programs shared an address, a call from one would clear the other's record too.
      const address = parent || gateway.heldAddresses.has(given) ? giveAlias(launch, given) : given
      gateway.heldAddresses.add(address)
      this.held.set(address, { name: parent?.name ?? name, port: parent?.port ?? gateway.port })
    }
    this.post(this.bookings)
    return [...this.held.keys()]
  }

  /** A test that writes to an unmetered program, such as a shared shell, may make it spend. */
  spreadTo(writer: Session): void {
    if (this.bookedFor.has(writer.execution)) return
    this.bookedFor.add(writer.execution)
    for (const { program, entry, ofWriters, writersNote } of this.bookings) {
      if (entry.wasTakenBack) continue
      const own = this.book(writer, program)
      if (ofWriters.push(own) > MOST_WRITERS) ofWriters.shift()
      this.board.post(writersNote, ticketsOf(ofWriters))
      this.post(this.bookings)
      // The preload or the gateway may have cleared the records just before this one was posted.
      if (entry.wasTakenBack) own.write([])
    }
  }

  /** The launch has ended, so a later call to its addresses is another program's. */
  release(): void {
    if (this.exist) this.post([])
    for (const address of this.held.keys()) this.gateway.heldAddresses.delete(address)
    this.held.clear()
  }

  /** Takes back all its records, as when the program failed to start. */
  takeBack(): void {
    this.release()
    for (const { entry, ofWriters } of this.bookings.splice(0)) for (const each of [entry, ...ofWriters]) each.write([])
  }

  private book(session: Session, { name }: UnknownProgram): Entry {
    return bookUnmetered(session, name, !this.hasKey)
  }

  private post(bookings: Booking[]): void {
    if (this.held.size === 0) return
    const records = bookings.flatMap(({ program: { ignoresProxy }, entry, ofWriters }) =>
      ticketsOf([entry, ...ofWriters]).map((ticket) => ({ ticket, ignoresProxy })),
    )
    for (const [address, holder] of this.held) this.board.post(holderNote(address), { ...holder, records })
  }
}

/** Gives a launch an address of its own that leads to the same place. */
function giveAlias(launch: Launch, address: string): string {
  const alias = withAlias(address, randomName())
  launch.args = launch.args.map((arg) => arg.replaceAll(address, alias))
  launch.envPairs = launch.envPairs.map((pair) => pair.replaceAll(address, alias))
  return alias
}
