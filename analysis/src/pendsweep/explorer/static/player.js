// The clock of the animation, with its button, scrubber and speed.

import { byId } from "./dom.js";

// A tab that was hidden for a while goes on from where it stopped.
const LONGEST_FRAME_SECONDS = 0.1;

export class Player {
  constructor(onTime) {
    Object.assign(this, { onTime, time: 0, duration: 0, frame: null });
    byId("play").onclick = () => (this.frame === null ? this.play() : this.pause());
    byId("scrubber").oninput = ({ target }) => {
      this.pause();
      this.seek(target.valueAsNumber * this.duration);
    };
  }

  restart(duration) {
    this.pause();
    this.duration = duration;
    this.seek(0);
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.play();
  }

  seek(time) {
    this.time = Math.min(time, this.duration);
    byId("scrubber").value = this.time / this.duration;
    this.onTime(this.time);
  }

  play() {
    if (this.time >= this.duration) this.seek(0);
    let before;
    const advance = (now) => {
      const seconds = Math.min((now - (before ?? now)) / 1000, LONGEST_FRAME_SECONDS);
      before = now;
      this.seek(this.time + seconds * Number(byId("speed").value));
      if (this.time < this.duration) this.frame = requestAnimationFrame(advance);
      else this.pause();
    };
    this.frame = requestAnimationFrame(advance);
    byId("play").textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    byId("play").textContent = "Play";
  }
}
