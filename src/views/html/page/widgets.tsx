import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import { integer } from '../../../basics/numbers.js'
import { plain } from '../../../basics/text.js'
import {
  type AddressSettings,
  addressWith,
  change,
  Scope,
  scrollToPlace,
  useAddress,
  useKey,
  useOpen,
  useSettings,
} from './address.js'
import { type Filter, NO_FILTER } from './listed-tests.js'

/** A length as a share of its frame. */
export const share = (part: number, whole: number): string => `${whole > 0 ? (100 * part) / whole : 0}%`

/** Prefixes the address keys of its content with `name`, so that two panels of one kind do not open together. */
export function Within({ name, children }: { name: string; children: ComponentChildren }) {
  return <Scope.Provider value={useKey(`${name}/`)}>{children}</Scope.Provider>
}

/** A link to this page with other settings, one of which names the place to go to. */
export function Link({ to, children }: { to: AddressSettings; children: ComponentChildren }) {
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    change(to)
    scrollToPlace({ focus: true })
  }
  return (
    <a href={useAddress(() => addressWith(to))} onClick={follow}>
      {children}
    </a>
  )
}

/** A link that filters the tests and goes to them. */
export function TestsLink({ only, children }: { only: Partial<Filter>; children: ComponentChildren }) {
  return <Link to={{ ...NO_FILTER, ...only, at: 'tests' }}>{children}</Link>
}

interface DisclosureProps {
  /** Its key in the address. */
  name: string
  summary: ComponentChildren
  open?: boolean
  children: () => ComponentChildren
}

/** Its content is built only while it is open. */
export function Disclosure({ name, summary, open: atFirst, children }: DisclosureProps) {
  const { id, open, toggle } = useOpen(name, atFirst)
  return (
    <details id={id} open={open} onToggle={(event) => event.currentTarget.open === open || toggle()}>
      <summary>{summary}</summary>
      {open && (
        <div>
          <Within name={name}>{children()}</Within>
        </div>
      )}
    </details>
  )
}

interface PagedProps<T> {
  /** Its key in the address. */
  name: string
  items: readonly T[]
  size: number
  children(shown: T[]): ComponentChildren
}

/** Shows a list a page at a time. Each item's element needs `data-item`, so that focus can move to a new page. */
export function Paged<T>({ name, items, size, children }: PagedProps<T>) {
  const key = `${name} shown`
  const [settings, set] = useSettings(key)
  const count = Math.max(size, Number(settings[key]) || 0)
  const frame = useRef<HTMLDivElement>(null)
  const wasPressed = useRef(false)

  useLayoutEffect(() => {
    if (!wasPressed.current || !frame.current) return
    wasPressed.current = false
    const own = [...frame.current.querySelectorAll<HTMLElement>('[data-item]')].filter(
      (item) => item.closest('.paged') === frame.current,
    )
    const first = own[count - size]
    if (!first) return
    first.tabIndex = -1
    first.focus()
  }, [count])

  const showMore = () => {
    wasPressed.current = true
    set({ [key]: String(count + size) }, true)
  }
  return (
    <div class="paged" ref={frame}>
      {children(items.slice(0, count))}
      {count < items.length && (
        <button type="button" class="more" onClick={showMore}>
          Show more ({integer(items.length - count)} left)
        </button>
      )}
    </div>
  )
}

interface ListProps<T> extends Omit<PagedProps<T>, 'children'> {
  itemClass?: string
  children(item: T, at: number): ComponentChildren
}

/** `Paged`, with each item in an element of its own. */
export function List<T>({ itemClass, children, ...paged }: ListProps<T>) {
  const element = (item: T, at: number) => (
    <div key={at} class={itemClass} data-item>
      {children(item, at)}
    </div>
  )
  return <Paged {...paged}>{(shown) => shown.map(element)}</Paged>
}

interface SearchProps {
  label: string
  value: string
  /** `isMore` is true from the second letter on, so that Back undoes the whole search. */
  onChange(value: string, isMore: boolean): void
}

export function Search({ label, value, onChange }: SearchProps) {
  return (
    <input
      type="search"
      placeholder={label}
      aria-label={label}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value, value !== '')}
    />
  )
}

/** A table of names and figures. On a narrow screen each row becomes a card, with its columns' labels. */
export function Table({ rows: [header = [], ...rows], marked }: { rows: string[][]; marked?: number }) {
  return (
    <table class={header.length > 4 ? 'stacks' : undefined}>
      <thead>
        <tr>
          {header.map((label) => (
            <th key={label} scope="col">
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([name, ...cells], at) => (
          <tr key={at} data-item class={at === marked ? 'marked' : undefined}>
            <th scope="row">{name}</th>
            {cells.map((cell, column) => (
              <td key={column} data-label={header[column + 1]}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}

export function PagedTable({ name, rows: table, size }: { name: string; rows: string[][]; size: number }) {
  const [header = [], ...rows] = table
  if (rows.length === 0) return null
  return (
    <Paged name={name} items={rows} size={size}>
      {(shown) => <Table rows={[header, ...shown]} />}
    </Paged>
  )
}

export function Lines({ lines }: { lines: string[] }) {
  return lines.map((line) => (
    <p key={line} class="muted">
      {plain(line)}
    </p>
  ))
}

export type Option = [value: string, label: string]

interface OptionsProps {
  label: string
  options: Option[]
  value: string
  onChange(value: string): void
}

/** A row of buttons, of which one is pressed. */
export function ButtonRow({ label, options, value, onChange }: OptionsProps) {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  )
}

export function Select({ label, options, value, onChange }: OptionsProps) {
  // Made once, since Preact then skips them at each key, however many there are.
  const elements = useMemo(
    () =>
      options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      )),
    [options],
  )
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {elements}
    </select>
  )
}
