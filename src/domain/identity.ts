/** Which run of a test's body, or of one side of an `ab`, an execution is. */
export interface Position {
  side: string | null
  case?: string
  repetition: number
  attempt: number
}

export interface TestIdentity {
  /** With the names of its suites. */
  name: string
  /** Without them. */
  title: string
  /** Tells apart the tests of a file that have the same name. It counts from 1. */
  occurrence: number
}

/** The test file that executions belong to. */
export interface FileIdentity {
  /** An absolute path. */
  file: string
  project: string
  projectRoot: string
}

/** An execution as plain data, which means the same in every process of a run. */
export interface ExecutionIdentity extends Position, FileIdentity {
  /** Unique within the run, and usable as a file name. */
  id: string
  /** `null` outside tests. */
  test: TestIdentity | null
  /** The fixture, shared by several tests, whose set-up or teardown this is. */
  fixture?: FixtureIdentity
  /** For the hooks of a file, which are one execution: the `describe` whose hooks run just now. */
  suite?: string
}

export interface FixtureIdentity {
  name: string
  /** It serves several files, and is set up in whichever runs first. */
  acrossFiles: boolean
}
