import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";

/** An element's inner size. While it is hidden, this is the last that it had. */
export function useSize(ref: RefObject<HTMLElement | null>) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(
      ([
        {
          contentRect: { width, height },
        },
      ]) => width > 0 && setSize({ width, height }),
    );
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** The latest answer of `ask`, which is repeated every `ms` until `isFinal` holds. */
export function usePolled<T>(
  ask: () => Promise<T>,
  ms: number,
  isFinal: (answer: T) => boolean = () => false,
) {
  const [state, setState] = useState<{ answer?: T; problem?: string }>({});
  useEffect(() => {
    let wanted = true;
    (async () => {
      while (wanted) {
        try {
          const answer = await ask();
          setState({ answer });
          if (isFinal(answer)) return;
        } catch (error) {
          setState(({ answer }) => ({ answer, problem: (error as Error).message }));
        }
        await new Promise((resolve) => setTimeout(resolve, ms));
      }
    })();
    return () => void (wanted = false);
  }, []);
  return state;
}
