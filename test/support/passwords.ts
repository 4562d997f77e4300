import { inspect } from 'node:util'
import fc from 'fast-check'

const LOWER = 'abcdefghijklmnopqrstuvwxyz'
const LETTERS = LOWER + LOWER.toUpperCase()
const DIGITS = '0123456789'
const SYMBOLS = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~'

const from = (alphabet, shortest = 8) =>
  fc
    .array(fc.noBias(fc.constantFrom(...alphabet)), { minLength: shortest, maxLength: 24 })
    .map((characters) => characters.join(''))

export const passwords = fc.oneof(
  from(LOWER),
  from(LETTERS),
  from(DIGITS),
  from(LETTERS + DIGITS),
  from(`${DIGITS}abcdef`),
  from(`${LETTERS + DIGITS}+/`).map((text) => `${text}==`),
  from(LETTERS + DIGITS + SYMBOLS),
  from(`${LETTERS}äöüßéñпарольсекрет密码🔑`),
  fc.array(from(LOWER, 4), { minLength: 2, maxLength: 4 }).map((words) => words.join(' ')),
)

const json = JSON.stringify
const shell = (value) => `'${value.replaceAll("'", "'\\''")}'`
const yaml = (value) => `'${value.replaceAll("'", "''")}'`
const escaped = (value) => `'${value.replace(/['\\]/g, '\\$&')}'`
/** A bare value cannot open with a quote in any of these syntaxes. */
const bare = (value) => (/^["'`]/.test(value) ? json(value) : value)
const word = (value) => value.replace(/[^\w+/=@%:,.-]/gu, (sign) => (sign < '\x80' ? `\\${sign}` : sign))

const quotedCell = (value) => `"${value.replaceAll('"', '""')}"`
const cell = (value) => (/[,"]/.test(value) ? quotedCell(value) : value)

/** The ways in which people and programs write a password down, each with a harmless neighbour that must stay. */
export const SYNTAXES = {
  '.env': (value) => `PORT=1\nDB_PASSWORD=${bare(value)}\nKEEP=kept\n`,
  '.env from Windows': (value) => `\uFEFFSECRET_KEY_BASE=${bare(value)}\r\nKEEP=kept\r\n`,
  '.env with a comment': (value) => `export SESSION_SECRET=${bare(value)} # rotate\nKEEP=kept`,
  '.env in quotes': (value) => `SMTP_PASS=${json(value)}\nKEEP=kept`,
  '.env with line numbers': (value) => `     1\tKEEP=kept\n     2\tSTRIPE_KEY=${bare(value)}\n`,
  'a diff': (value) => `+REDIS_PASSWORD_PROD=${bare(value)}\n KEEP=kept`,
  YAML: (value) => `db:\n  password: ${bare(value)}\n  keep: kept\n`,
  'YAML in quotes': (value) => `db:\n  client_secret: ${yaml(value)}\n  keep: kept\n`,
  'a YAML block': (value) => `db:\n  passphrase: |-\n    ${value}\n  keep: kept\n`,
  'YAML on one line': (value) => `db: { password: ${/^[\w ]+$/.test(value) ? value : json(value)}, keep: kept }`,
  Compose: (value) => `environment:\n  - MYSQL_ROOT_PASSWORD=${bare(value)}\n  - KEEP=kept`,
  Kubernetes: (value) => `env:\n- name: API_TOKEN\n  value: ${json(value)}\n- name: kept`,
  JSON: (value) => json({ db: { password: value }, keep: 'kept' }),
  'indented JSON': (value) => json({ apiKey: value, keep: 'kept' }, null, 2),
  'a JSON list': (value) => json({ api_keys: ['first-of-two', value], keep: 'kept' }),
  TOML: (value) => `[db]\npassword = ${json(value)} # rotate\nkeep = "kept"`,
  'long TOML': (value) => `private_key = '''\n${value}\n'''\nkeep = "kept"`,
  INI: (value) => `[default]\naws_secret_access_key = ${bare(value)}\nkeep = kept`,
  properties: (value) => `spring.datasource.password=${bare(value)}\nkeep=kept`,
  XML: (value) => `<server><password>${value.replaceAll('</', '<')}</password><id>kept</id></server>`,
  'a URL': (value) => `Use postgres://app:${encodeURIComponent(value)}@db:5432/kept now`,
  'a URL as typed': (value) => `URL=redis://:${value.replace(/[ "]/g, encodeURIComponent)}@cache/kept`,
  JDBC: (value) => `jdbc:mysql://db/shop?user=app&password=${encodeURIComponent(value)}&keep=kept`,
  'ADO.NET': (value) => `Server=db;Password=${/[;"']/.test(value) ? yaml(value) : value};Database=kept`,
  ODBC: (value) => `Driver=x;Pwd={${value.replaceAll('}', '}}')}};Database=kept`,
  PHP: (value) => `define('DB_PASSWORD', ${yaml(value)}); // kept`,
  SQL: (value) => `CREATE USER a WITH PASSWORD ${yaml(value)}; -- kept`,
  'a name in colour': (value) => `\x1b[32mDB_PASSWORD\x1b[0m=${word(value)}\nkept`,
  libpq: (value) => `host=db password=${shell(value)} dbname=kept`,
  'a flag': (value) => `deploy --password ${shell(value)} --keep kept`,
  'a flag with a sign': (value) => `deploy --api-key=${word(value)} --keep kept`,
  'a variable before a command': (value) => `sudo PGPASSWORD=${shell(value)} psql kept`,
  mysql: (value) => `mysql -u root -p${shell(value)} kept`,
  CSV: (value) => `user,Password,note\r\nann,${cell(value)},kept\r\n`,
  'CSV in quotes': (value) => `\uFEFF"API key";"note"\n"first-of-two";"a;b"\n${quotedCell(value)};"kept"`,
  'CSV with line numbers': (value) => `     1\tdb_password,note\n     2\t${cell(value)},kept`,
  TSV: (value) => `note\tpwd\r\r\nkept\t${cell(value)}`,
  Markdown: (value) => `| User | **Password** |\n| --- | :-- |\n| kept | \`${value.replaceAll('|', '\\|')}\` |\n`,
  psql: (value) => ` secret | note\n--------+------\n ${value.replaceAll('|', '\\|')} | kept\n(1 row)`,
  kubectl: (value) => `NAME   ${'PASSWORD'.padEnd(value.length)}   NOTE\nshop   ${value}   kept\n`,
  'sqlite3 in columns': (value) => `note  api_key\r\n----  -------\r\nkept  ${value}\r\n`,
  pandas: (value) => `   note  ${'password'.padStart(value.length)}\n0  kept  ${value}`,
  '.pgpass': (value) => `db.example:5432:*:app:${value.replace(/[:\\]/g, '\\$&')}\n# kept`,
  'bold Markdown': (value) => `- **Password:** ${bare(value)}\n- kept`,
  "Node's colours": (value) => inspect({ password: value, keep: 'kept' }, { colors: true, breakLength: 1 }),
  "a shell's default": (value) => `DB_PASSWORD: \${DB_PASSWORD:-${word(value)}}\nkeep: kept`,
  "a browser's snapshot": (value) => `- textbox "Password" [active] [ref=e5]: ${bare(value)}\n- button "kept"`,
  "a browser's script": (value) => `await page.getByRole('textbox', { name: 'Password' }).fill(${json(value)}) // kept`,
  'a form': (value) => `<input type="password" id="a" value=${json(value)}> kept`,
  'an HTML table': (value) =>
    `<tr><th>Full name</th><th>API key</th></tr>\n<tr>\n <td>kept</td>\n <td><code>${value.replaceAll('|', '\\|')}</code></td></tr>`,
  'a drawn table': (value) =>
    `┌───┬───┐\n│ note │ password │\n├───┼───┤\n│ kept │ null │\n├───┼───┤\n│ b │ ${value.replaceAll('|', '\\|')} │\n└───┴───┘`,
  'columns and rows': (value) =>
    json({
      columns: ['note', 'password'],
      rows: [
        ['kept', null],
        ['a, [b', value],
      ],
    }),
  INSERT: (value) =>
    `INSERT INTO a (at, "password", note) VALUES (now(), NULL, 'a'),\n(f(1, 2), ${escaped(value)}, 'kept');`,
  COPY: (value) =>
    `COPY a (note, password) FROM stdin;\nkept\t\\N\nb\t${value.replaceAll('\\', '\\\\')}\n\\.\nkept\tkept`,
  MySQL: (value) => `CREATE USER a IDENTIFIED BY ${yaml(value)}; -- kept`,
  Go: (value) => `DSN=app:${value.replace(/[ "]/g, encodeURIComponent)}@tcp(db)/shop\nKEEP=kept`,
  Oracle: (value) => `Use jdbc:oracle:thin:app/${value.replace(/[ "]/g, encodeURIComponent)}@db:1521/kept`,
  'a list of arguments': (value) => json(['deploy', '--client-secret', value, 'kept']),
}
