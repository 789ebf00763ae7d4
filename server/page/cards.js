// An application with cards serves its own module in place of this one.

/** @type {(items: unknown[]) => HTMLElement | false} */
export const cardsOf = () => false;

/** @type {(task: string, demand: unknown) => string} An executor's, in the panel of agents. */
export const labelOf = (task) => task;
