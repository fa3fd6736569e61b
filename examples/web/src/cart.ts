export function totalCents(lines: { cents: number; count: number }[]): number {
  return lines.reduce((total, line) => total + line.cents * line.count, 0);
}
