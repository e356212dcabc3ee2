export interface Scale {
  /** Round values that span the data, lowest first. */
  ticks: number[];
  /** How far along the axis a value lies, from 0 to 1. */
  place: (value: number) => number;
}

/** A linear axis of about `steps` round steps that covers `values`. */
export function scaleOver(values: readonly number[], steps = 4): Scale {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) / 10 || 1) / steps;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  // 0.3 / 0.1 is not quite 3, and must not cost a step.
  const inSteps = (value: number) => Number((value / step).toPrecision(12));
  const last = Math.ceil(inSteps(most));
  const first = Math.min(Math.floor(inSteps(least)), last - 1);
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12))),
    place: (value) => (value / step - first) / (last - first),
  };
}
