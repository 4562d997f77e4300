import { type ComponentChildren, createContext } from 'preact'
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { integer } from '../../../basics/numbers.js'
import type { ReportData } from '../data.js'
import type { Filter } from './rows.js'

interface Shared extends ReportData {
  showTests(only: Partial<Filter>): void
}

export const ReportContext = createContext({} as Shared)
export const useReport = (): Shared => useContext(ReportContext)

/** A length as a share of its frame. */
export const share = (part: number, whole: number): string => `${whole > 0 ? (100 * part) / whole : 0}%`

export function Section({ id, title, children }: { id: string; title: string; children: ComponentChildren }) {
  return (
    <section id={id} aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  )
}

/** A link that filters the tests and goes to them. */
export function TestsLink({ only, children }: { only: Partial<Filter>; children: ComponentChildren }) {
  const { showTests } = useReport()
  return (
    // biome-ignore lint/a11y/useValidAnchor: it does go to its target
    <a href="#tests" onClick={() => showTests(only)}>
      {children}
    </a>
  )
}

/** Its content is built only while it is open. */
export function Disclosure(props: { summary: ComponentChildren; open?: boolean; children: () => ComponentChildren }) {
  const [open, setOpen] = useState(props.open ?? false)
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.summary}</summary>
      {open && <div>{props.children()}</div>}
    </details>
  )
}

interface PagedProps<T> {
  items: readonly T[]
  size: number
  children(shown: T[]): ComponentChildren
}

/** Shows a list a page at a time. Each item's element needs `data-item`, so that focus can move to a new page. */
export function Paged<T>({ items, size, children }: PagedProps<T>) {
  const [grown, setGrown] = useState({ items, count: size })
  const count = grown.items === items ? grown.count : size
  const frame = useRef<HTMLDivElement>(null)

  useLayoutEffect(() => {
    if (count === size || !frame.current) return
    const own = [...frame.current.querySelectorAll<HTMLElement>('[data-item]')].filter(
      (item) => item.closest('.paged') === frame.current,
    )
    const first = own[count - size]
    if (!first) return
    first.tabIndex = -1
    first.focus()
  }, [count])

  return (
    <div class="paged" ref={frame}>
      {children(items.slice(0, count))}
      {count < items.length && (
        <button type="button" class="more" onClick={() => setGrown({ items, count: count + size })}>
          Show more ({integer(items.length - count)} left)
        </button>
      )}
    </div>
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

export function Lines({ lines, kind = 'muted' }: { lines: string[]; kind?: string }) {
  return (
    <>
      {lines.map((line) => (
        <p key={line} class={kind}>
          {line}
        </p>
      ))}
    </>
  )
}

interface ChoiceProps<T> {
  label: string
  options: [value: T, label: string][]
  value: T
  onChange(value: NoInfer<T>): void
}

/** A row of buttons, of which one is pressed. */
export function Choice<T extends string>({ label, options, value, onChange }: ChoiceProps<T>) {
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
