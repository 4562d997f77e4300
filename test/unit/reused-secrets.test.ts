import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { applyEdits, spansOf } from '../../src/secrets/edits.js'
import { Redactor } from '../../src/secrets/redaction.js'
import { SIXTH_EDITION } from '../../src/secrets/rules/editions.js'
import { secretsInRequest } from '../../src/secrets/rules/secret-shapes.js'
import { TextIndex } from '../../src/secrets/text-index.js'

afterEach(() => vi.unstubAllEnvs())

const VALUE = 'Ck1Zx9Kp44qqAb77'

function after(content) {
  const redactor = new Redactor()
  const request = JSON.stringify(redactor.value({ content }))
  const save = (answer) => applyEdits(answer, redactor.editsForAnswer(answer, ['content']))
  return { request, save, restore: (saved) => applyEdits(saved, redactor.editsToRestore(saved)) }
}

test.for([
  `Set-Cookie: sid=${VALUE}; HttpOnly`,
  `Cookie: a=b; remember=${VALUE}; c=d`,
  `curl -b "remember=${VALUE}" shop.example`,
  `theme=dark; PHPSESSID=${VALUE}`,
  `#HttpOnly_shop.example\tFALSE\t/\tFALSE\t0\tremember\t${VALUE}`,
  JSON.stringify([{ name: 'connect.sid', value: VALUE }]),
  `[{'domain': 'shop.example', 'name': 'remember', 'path': '/', 'value': '${VALUE}'}]`,
  `Log in as bob with password ${VALUE}.`,
  `Set the password for bob to ${VALUE}`,
  `CREATE USER bob IDENTIFIED BY ${VALUE};`,
  `https://${VALUE}@git.example/a.git`,
  `<tr><td>API key</td><td>${VALUE}</td></tr>`,
  `<p>Your <b>password:</b> ${VALUE}</p>`,
  `│ (index) │ password │\n├─────────┼──────────┤\n│ 0 │ '${VALUE}' │`,
  `- textbox "Password" [ref=e5]:\n  - /placeholder: Yours\n  - text: ${VALUE}`,
  `await page.fill('[name="password"]', '${VALUE}')`,
  `API_KEYS=first,${VALUE}`,
  `run -e A=\${DB_PASS:-${VALUE}} shop`,
  `credentials: bob:${VALUE}`,
  `DB_PASSWORD: \${OTHER:-${VALUE}}`,
  `data:\n  password: ${btoa(VALUE)}`,
  { headers: { Cookie: `a=b; remember=${VALUE}` } },
  { cookies: [{ name: 'remember', value: VALUE, domain: 'shop.example' }] },
  { columns: ['name', 'password'], rows: [['ann', VALUE]] },
  { element: 'Password textbox', ref: 'e5', text: VALUE },
  { text: VALUE, submit: true, element: 'the password field in the login form' },
  { selector: 'input[type="password"]', value: VALUE },
  { fields: [{ name: 'Confirm password field', type: 'textbox', ref: 'e5', value: VALUE }] },
  `browser_type({'element': 'API key input', 'text': '${VALUE}'})`,
  JSON.stringify({ element: 'Password', text: VALUE }, null, 2),
  `The password is:\n${VALUE}`,
  `The API key for the shop is:\r\n\r\n  \`${VALUE}\`\r\nKeep it safe.`,
  `**Password:**\n\`\`\`text\n${VALUE}\n\`\`\``,
  { cookies: { theme: 'dark', remember: VALUE } },
  `requests.get(url, cookies={'theme': 'dark', 'remember': '${VALUE}'})`,
  `Log in as bob / ${VALUE}, and buy a teapot.`,
  `Sign in to https://shop.example/admin with ann@shop.example and ${VALUE}.`,
  `Log into the portal as user "bob" with "${VALUE}"`,
  `You are logged in using \`bob:${VALUE}\`\nGo on.`,
  `Test login: **bob** / **${VALUE}**`,
  `Log in with the credentials bob/${VALUE}`,
  `<p>Log in as the admin user josé / ${VALUE}</p>`,
  `Log in using Chrome and Firefox as 100234 / ${VALUE}`,
  `Log in with email bob@shop.example and ${VALUE}`,
  `Log in with email: bob@shop.example / ${VALUE}`,
  `Log in as the admin / ${VALUE}`,
  { task: `Authenticate as bob/${VALUE}`, steps: 3 },
])('the value in %j is blanked where an answer uses it alone', (content) => {
  for (const { request, save, restore } of [after(content), after(JSON.stringify({ output: content }))]) {
    const saved = save(`Type ${VALUE}`)
    expect(request + saved).not.toContain(VALUE)
    expect(restore(saved)).toBe(`Type ${VALUE}`)
  }
})

test.for(['V3ryS3cret', '#Xk9mP2vL', 'Xk9(mP2vL', "Xk9mP2'vL77", 'Summer2024!', 'hunter22'])(
  'the password %s of a login is blanked whole',
  (password) => {
    const { request, save, restore } = after(`Log in as bob / ${password} and buy a teapot`)
    expect(JSON.parse(request).content).toBe('Log in as bob / [redacted] and buy a teapot')
    expect(save(password)).toMatch(/^\[redacted \d of \d\]$/)
    expect(restore(save(password))).toBe(password)
  },
)

test.for(['a{b}"c\\d', "it's me", 'swordfish'])('the typed password %s is blanked whole', (text) => {
  const { request, save, restore } = after(JSON.stringify({ element: 'Password box', text }))
  expect(JSON.parse(JSON.parse(request).content).text).toBe('[redacted]')
  expect(save(text)).toMatch(/^\[redacted \d of \d\]$/)
  expect(restore(save(text))).toBe(text)
})

test.for([
  { element: 'Search box', text: 'password rules' },
  { element: 'Password hint', text: 'first pet' },
  { element: 'Password reset email field', text: 'ann@shop.example' },
  { element: 'Forgot password', text: 'Forgot your password?' },
  { name: 'Password field', text: 'Required' },
  { cookies: { theme: 'dark', title: 'We use 3 cookies', policy: 'https://a1b2.example/c3d4e5f6g7' } },
  'The password is:\nnot something that I can share',
  'The password is:\nincorrect',
  'Password:\n12-character minimum',
  'Enter the password:\nann@host1:~$',
  'password:\nport=5432',
  'Sign in with Google and OAuth2 tokens',
  'Log in as ann@shop.example and bob2@shop.example',
  'Log in with email and password',
  'I cannot log in with SSO / OAuth2',
  'Login failed for user admin: ORA-01017',
  'Sign in as root using ed25519',
  'Log in as guest with gpt-4o',
  'I cannot log in to my account anymore using Windows11',
  'Logged in as alice: TCK-20931',
  'Login failed for user bob, 5c0e8400-e29b-41d4-a716-4f66a5b4c0d1',
  'Login with src/auth/oauth2.ts is broken',
  'I cannot log in with Chrome and Windows11',
  'Sign in with Google and gpt-4o-mini',
  'I cannot log in with SSO, ERR4012 is shown',
  'Log in as bob, INC0012345 says why',
  'Last login: 2026-01-05T10:30:00Z',
  'login: localhost:3000/sign-in',
  'Log in as bob / [redacted 1 of 2]',
  'The catalog in use with model and gpt-5-mini',
])('%j holds no typed password, value below its label, cookie or login', (content) => {
  expect(secretsInRequest(JSON.stringify(content)).filter(({ edition }) => edition === SIXTH_EDITION)).toEqual([])
  expect(JSON.parse(after(content).request).content).toEqual(content)
})

test('a cookie is blanked both as it is sent and decoded', () => {
  const { save } = after(`Set-Cookie: connect.sid=s%3A${VALUE}.x%2By; Path=/`)
  expect(save(`s%3A${VALUE}.x%2By s:${VALUE}.x+y`)).toMatch(/^\[redacted[^\]]+\] \[redacted[^\]]+\]$/)
})

test("a cookie's setting and attributes stay in an answer", () => {
  const { save } = after(
    `Cookie: theme=dark; tz=Europe/Berlin; sid=${VALUE}\nSet-Cookie: layout=grid; Domain=a1b2.example; SameSite=Strict`,
  )
  const answer = 'With theme=dark; layout=grid and tz=Europe/Berlin it is dark on a1b2.example, and Strict.'
  expect(save(answer)).toBe(answer)
})

test('a key with parts comes back as the dummy that replays it', () => {
  vi.stubEnv('SHOP_API_KEY', `shop:${VALUE}`)
  const saved = after(`API_KEY=shop:${VALUE}`).save(`Use shop:${VALUE}`)
  vi.stubEnv('SHOP_API_KEY', 'dummy')
  expect(after('API_KEY=dummy').restore(saved)).toBe('Use dummy')
})

test.for([
  'Cookie: a=',
  'Cookie: a=b; ',
  'sid=',
  '{name:"sid",value:"',
  '\tTRUE\t0\t',
  'password ',
  'password"',
  'textbox "Password" [a]',
  `\${PASSWORD:-`,
  ' a:@tcp',
  '(password',
  "(a,password) VALUES ('",
  '(a,password) VALUES (',
  '(a,password) FROM stdin;\n',
  '["a","password"],',
  '<td ',
  '<td>password</td>',
  '│ password ',
  '**password:** ',
  'https://a',
  'password: "_',
  '{"',
  `{a"'`,
  '{"\\"',
  '{,  ',
  'cookies={"a":"',
  'password for a ',
  'password is:\n',
  'log in as ',
  'login ',
])('a long run of %j is searched in linear time', (unit) => {
  const started = performance.now()
  after(`password\n${unit.repeat(400_000 / unit.length)}`)
  // This takes under a second, and minutes if the time grows with the square of the length.
  expect(performance.now() - started).toBeLessThan(5000)
})

test.for([
  ['Reset the password for account AC10293', 'AC10293'],
  ['- textbox "Search secrets" [ref=e5]: billing', 'billing'],
  ['<input id="show-password" type="button" value="Show">', 'Show'],
])('after %j, the answer to another request keeps its word', ([content, word]) => {
  const seen = new Map()
  new Redactor([], undefined, seen).value({ content })
  expect(new Redactor([], undefined, seen).editsForAnswer(`It is ${word}.`, ['content'])).toEqual([])
})

test.for(['hunter', 'YUwiYyXpbMuGE'])('the labelled password %s is blanked in a later request', (password) => {
  const seen = new Map()
  new Redactor([], undefined, seen).value({ content: `- textbox "Password" [ref=e5]: ${password}` })
  expect(new Redactor([], undefined, seen).value(`Grade: ${password}`)).toBe('Grade: [redacted]')
})

test('an answer keeps a value that the model made up for a script', () => {
  const answer = "await page.getByLabel('Password').fill('T3stPassw0rd2024abc')"
  expect(after('Write a test of the login.').save(answer)).toBe(answer)
})

test('a list of many objects with a password each is searched in linear time', () => {
  const users = Array.from({ length: 10_000 }, (_, at) => ({ name: `user ${at}`, password: `${at}${VALUE}` }))
  const started = performance.now()
  expect(new Redactor().value({ users, note: `It is 9999${VALUE}` }).note).toBe('It is [redacted]')
  // This takes under a second, and over a minute if the time grows with the square of the length.
  expect(performance.now() - started).toBeLessThan(10_000)
})

test('known values are found leftmost and longest first, and short ones only as whole words', () => {
  const pieces = fc.constantFrom('a', 'ab', 'ababab', 'n', '1', '-', '\\', 'é')
  const text = (minLength, maxLength) => fc.array(pieces, { minLength, maxLength }).map((list) => list.join(''))
  const source = (value) => {
    const literal = value.replaceAll('\\', '\\\\')
    return value.length >= 8 ? literal : String.raw`(?:(?<![a-z\d])|(?<=\\n))${literal}(?![a-z\d])`
  }
  fc.assert(
    fc.property(fc.array(text(1, 4), { minLength: 1 }), fc.array(fc.oneof(pieces, fc.nat())), (values, parts) => {
      const searched = parts.map((part) => (typeof part === 'number' ? values[part % values.length] : part)).join('')
      const index = new TextIndex()
      for (const value of values) index.add(value)
      const longestFirst = values.toSorted((a, b) => b.length - a.length)
      expect(index.spansIn(searched)).toEqual(spansOf(new RegExp(longestFirst.map(source).join('|'), 'g'), searched))
    }),
    { seed: 26, numRuns: 2000 },
  )
})
