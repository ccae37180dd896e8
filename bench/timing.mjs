/** The CPU time of a job, helper threads included: what it takes on one core, however busy the machine is. */
export function cpuSeconds(job) {
  const start = process.cpuUsage();
  job();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

/** Calls a second: the median of five rounds, after one that warms the compiler up. */
export function rateOf(job, calls) {
  const round = () => {
    for (let index = 0; index < calls; index++) job(index);
  };
  round();
  return median(Array.from({ length: 5 }, () => calls / cpuSeconds(round)));
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

export function print(label, figure) {
  console.log(`  ${label.padEnd(56)}${figure}`);
}

export const whole = (number) => Math.round(number).toLocaleString('en-US');
