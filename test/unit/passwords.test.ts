import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { applyEdits } from '../../src/secrets/edits.js'
import { Redactor } from '../../src/secrets/redaction.js'
import { passwords, SYNTAXES } from '../support/passwords.js'

afterEach(() => vi.unstubAllEnvs())

const RUNS = Number(process.env.SIMULATIONS ?? 1) * 40
const inAnswer = (redactor, text) => applyEdits(text, redactor.editsForAnswer(text, ['content']))
const restored = (redactor, text) => applyEdits(text, redactor.editsToRestore(text))

/** The runs of four letters or digits that a password shares with a text, which shows one that is left in part. */
function leftOf(password, text, surroundings) {
  const pieces = [...password.matchAll(/(?=([\p{L}\d]{4}))/gu)].map((match) => match[1])
  return [password, ...pieces].filter((piece) => text.includes(piece) && !surroundings.includes(piece))
}

const WRAPPINGS = [
  (text) => text,
  (text) => `Here is the file:\n${text}`,
  (text) => JSON.stringify({ stdout: text, code: 0 }),
  (text) => JSON.stringify([{ text: JSON.stringify({ stdout: text }) }]),
]

test.for(Object.keys(SYNTAXES))('a password in %s is blanked whole, and where an answer repeats it', (name) => {
  fc.assert(
    fc.property(passwords, fc.constantFrom(...WRAPPINGS), (password, wrap) => {
      const content = wrap(SYNTAXES[name](password))
      const answer = `It is ${password}, as in ${JSON.stringify({ value: password })}.`
      const surroundings = `${wrap(SYNTAXES[name](''))} [redacted] as ASCII nested JSON value`
      const [recording, replaying] = [new Redactor(), new Redactor()]
      const request = recording.value({ content }).content
      const saved = inAnswer(recording, answer)
      replaying.value({ content })

      expect(leftOf(password, request, surroundings)).toEqual([])
      expect(request).toContain('kept')
      expect(leftOf(password, saved, surroundings)).toEqual([])
      expect(restored(replaying, saved)).toBe(answer)
    }),
    { seed: 26, numRuns: RUNS, endOnFailure: true },
  )
})

test('the password of a variable is blanked without its name, whatever its alphabet', () => {
  fc.assert(
    fc.property(passwords, (password) => {
      vi.stubEnv('SHOP_DB_PASSWORD', password)
      expect(new Redactor().value(`Log in with ${password} now`)).toBe('Log in with [redacted] now')
    }),
    { seed: 26, numRuns: RUNS },
  )
})

test("what one call shows to be a password is blanked in the next, and restored in that one's answer", () => {
  const judge = () => {
    const seen = new Map()
    new Redactor([], undefined, seen).value('DB_PASSWORD=sunshine')
    const redactor = new Redactor([], undefined, seen)
    expect(redactor.value('Grade this: it is sunshine')).toBe('Grade this: it is [redacted]')
    return redactor
  }
  const saved = inAnswer(judge(), 'It gave sunshine away')
  expect(saved).toBe('It gave [redacted 1 of 1] away')
  expect(restored(judge(), saved)).toBe('It gave sunshine away')
})

test.for([
  'const apiKey = process.env.API_KEY\nlet password: string\nthis.token = getToken(user)',
  'interface Login {\n  password: string;\n  apiKey?: string\n  secret: Buffer | undefined,\n}',
  'client = OpenAI(api_key=api_key)\npassword = os.environ["DB_PASSWORD"]\nsecret = load(path)',
  'def login(user, password: str, token=None):\n    if not password:\n        raise Denied\n    return password == stored',
  'connect({\n  password: config.db.password,\n  apiKey: await vault.read("key"),\n  credentials: {\n    user,\n  },\n})',
  `DB_PASSWORD=\nAPI_KEY=$OPENAI_API_KEY\nSECRET=\${{ secrets.X }}\nPASSWORD_FILE=/run/db\nPWD=/home/app\nMAX_TOKENS=4096`,
  "select(['password', 'email'], 'api_key', 'created_at')\n| password | string |",
  'Give your name, password, and town\nThen wait, please, and go on',
  'connect(\n  password,\n  timeout,\n)',
  'export { user,password } from "./a"\nrun(first,second)',
  '| Field | Password reset |\n| --- | --- |\n| ann | monday |\n\nuser,has_password,max_tokens\nann,true,4096',
  'type Login struct {\n  Password  string\n  Retries   Count\n}\nsrc/db.ts:120:14:error:unused',
  '3.  Hardcoded credentials\n4.  Unsafe paths\n\n-  Password\n-  Address',
  'Attached: SGVsbG8sIHdvcmxkISBOb3RoaW5nIHRvIGhpZGUu',
  'password:\n  type: string\n  minLength: 8\nmax_tokens: 100\nkey: colour\ntoken: word',
  'Your password is incorrect. The key is under the mat, and the secret: patience. Reset your password: it is old.',
  'See https://example.com:8080/users/@ann or write to ann@example.com. Tests pass: 12. Run docker run -p 80:80 app.',
  'Zip it with password protection, reset the password field, and hash the password to sha256 or a secret 256-bit key.',
  'Log in with the password you chose. The API key v2.1.0 of the password (step 2) is in the password ./docs/part2',
  "program.argument('[password]', 'what to log in with')\nconst paths = [['signing_secret'], ['url']]",
  '- textbox "Email" [ref=e4]: ann@shop.example\n- textbox "Password" [ref=e5]\n- textbox "Password hint": a colour',
  "await page.getByLabel('Password').fill(password)\nawait page.getByLabel('Name').fill('Ann-1984')",
  "INSERT INTO users (email, password) VALUES ($1, $2), (?, ?);\nINSERT INTO a (name, password_hint) VALUES ('a', 'pet')",
  'Rows are identified by their id, or IDENTIFIED BY name. {"columns":["id","name"],"rows":[[1,"secret santa"]]}',
  `PORT=\${PORT:-8080} FILE=\${PASSWORD_FILE:-/run/db} run \${SORT_KEY:-name}`,
  'git clone https://ann-marie-smith@git.example/a.git, or https://git@git.example',
  '│ name │ type │\n├──────┼──────┤\n│ password │ string │\n\n├── secrets\n│   ├── rules.ts\n│   └── edits.ts',
  '<tr><td>Password</td><td>Required</td></tr>\n\n**Password** rules are <b>strict</b>',
  "session=requests.Session(); sid=row.sid; session_id=a1B2c3D4e5F6; {name: 'theme', value: 'dark', domain: 'a.example'}",
  "[{name: 'session', value: 'morning'}, {name: 'commit', value: 'a1B2c3D4e5F6'}]",
  'curl -b "theme=dark; tz=America%2FNew_York" shop.example\nshop.example\tFALSE\t/\tFALSE\t0\tlang\ten-GB',
])('code and prose stay as they are: %j', (text) => {
  expect(new Redactor().value(text)).toBe(text)
})

const base64 = (text) => Buffer.from(text).toString('base64')

test.for<[string, (password: string) => string]>([
  ['Basic credentials', (password) => `> Authorization: Basic ${base64(`ann:${password}`)}`],
  ['an attachment', (password) => `data:text/plain;base64,${base64(`A=1\nDB_PASSWORD=${JSON.stringify(password)}`)}`],
  [
    'wrapped lines',
    (password) => base64(`${'-'.repeat(50)}\nSECRET=${JSON.stringify(password)}\n`).replace(/.{76}/g, '$&\n'),
  ],
])('a password in the base64 of %s is blanked, and where an answer decodes it', ([, write]) => {
  fc.assert(
    fc.property(passwords, fc.constantFrom(...WRAPPINGS), (password, wrap) => {
      const [content, answer] = [wrap(write(password)), `It is ${password}, or ${base64(password)}.`]
      const redactor = new Redactor()
      expect(redactor.value(content)).not.toMatch(/[\w+/]{14}/)
      const saved = inAnswer(redactor, answer)
      expect(saved).toMatch(/^It is \[redacted \d of \d\], or \[redacted \d of \d as base64\]\.$/)
      expect(restored(redactor, saved)).toBe(answer)
    }),
    { seed: 26, numRuns: RUNS },
  )
})

test("a variable's password is blanked at any place inside base64", () => {
  fc.assert(
    fc.property(passwords, fc.nat(70), fc.constantFrom('base64', 'base64url'), (password, before, alphabet) => {
      vi.stubEnv('SHOP_DB_PASSWORD', password)
      const text = `Use ${Buffer.from(' '.repeat(before) + password).toString(alphabet)} now`
      expect([new Redactor().value(text), inAnswer(new Redactor(), text)]).toEqual(Array(2).fill('Use [redacted] now'))
    }),
    { seed: 26, numRuns: RUNS },
  )
})

test('blanking twice changes nothing more', () => {
  for (const write of Object.values(SYNTAXES)) {
    const once = new Redactor().value(write('Xk9$mP2vL8qR'))
    expect(new Redactor().value(once)).toBe(once)
  }
})

test("matching ignores the run's own credentials and `redact`, and nothing else", () => {
  const forMatching = (key, text, placeholdersToo) => {
    vi.stubEnv('SHOP_API_KEY', key)
    return new Redactor([/order \d+/]).forMatching({ text }, placeholdersToo).text
  }
  expect(forMatching('k-81736455', 'k-81736455 for order 7, password: a1b2c3')).toBe(
    '[redacted] for [redacted], password: a1b2c3',
  )
  expect([forMatching('dummy', 'Use dummy'), forMatching('dummy', 'Use dummy', true)]).toEqual([
    'Use dummy',
    'Use [redacted]',
  ])
})

test('a call with more secrets than the limit is refused, not saved in part', () => {
  const lines = Array.from({ length: 20_001 }, (_, at) => `PASSWORD=pw-${at}`)
  expect(() => new Redactor().value(lines.join('\n'))).toThrow('more than the limit of 20,000 secrets')
})

test('a variable that may be a setting is blanked, but still compared', () => {
  vi.stubEnv('PROMPT_KEY', 'short_answers')
  const redactor = new Redactor()
  expect([redactor.value('short_answers'), redactor.forMatching('short_answers', true)]).toEqual([
    '[redacted]',
    'short_answers',
  ])
})
