// Sends the module its view, its focus and its input, and grants its requests.
//
// Input goes to the stage's own document. In Chrome the page saw it too, as events of the element,
// so each event is repeated there.

// PP_InputEvent_Class
const INPUT = {mouse: 1, keyboard: 2, wheel: 4, touch: 8};

/** @type {Object<string, number>} The class of each event. Those with none are only repeated. */
const INPUT_EVENTS = {
  mousedown: INPUT.mouse, mouseup: INPUT.mouse, mousemove: INPUT.mouse, contextmenu: INPUT.mouse,
  wheel: INPUT.wheel, keydown: INPUT.keyboard, keyup: INPUT.keyboard,
  touchstart: INPUT.touch, touchmove: INPUT.touch, touchend: INPUT.touch, touchcancel: INPUT.touch,
  click: 0, dblclick: 0, keypress: 0, pointerdown: 0, pointerup: 0, pointermove: 0,
  dragenter: 0, dragover: 0, dragleave: 0, drop: 0,
};
const PIXELS_IN_A_NOTCH = 120, PIXELS_IN_A_LINE = 40;

// In the order of the bits of PP_InputEvent_Modifier.
/** @param {any} event */
function modifiersOf(event) {
  const isOn = (/** @type {string} */ key) => event.getModifierState && event.getModifierState(key);
  const flags = [
    event.shiftKey, event.ctrlKey, event.altKey, event.metaKey, event.location === 3, event.repeat,
    event.buttons & 1, event.buttons & 4, event.buttons & 2, isOn('CapsLock'), isOn('NumLock'),
    event.location === 1, event.location === 2,
  ];
  return flags.reduce((bits, flag, index) => flag ? bits | 1 << index : bits, 0);
}

// As a pnacl_button: the one that changed, or else the first that is held.
/** @param {MouseEvent} event */
function buttonOf(event) {
  if (/^mouse(move|enter|leave)/.test(event.type))
    return [1, 4, 2].findIndex(bit => event.buttons & bit) + 1;
  return event.button < 3 ? event.button + 1 : 0;
}

// The code point that a key types, or 0.
/** @param {KeyboardEvent} event */
function characterOf(event) {
  if ((event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph'))
    return 0;
  if (event.key === 'Enter')
    return 13;
  return [...event.key].length === 1 ? Number(event.key.codePointAt(0)) : 0;
}

// Whether the browser should leave the event to the module. A click must still move the focus, and
// the user must still be able to reload the page or leave it.
/** @param {any} event */
function isTakenByModule(event) {
  if (event.type === 'keydown')
    return !event.ctrlKey && !event.metaKey && !event.altKey && !/^F(5|11|12)$/.test(event.key);
  return /^(wheel|contextmenu|touch)/.test(event.type) && event.cancelable;
}

class Controls {
  /** @param {Stage} stage @param {(command: object) => void} tell @param {AbortSignal} signal */
  constructor(stage, tell, signal) {
    this.stage = stage;
    this.element = stage.element;
    this.page = stage.element.ownerDocument;
    this.tell = tell;
    this.signal = signal;
    this.classes = 0; // that the module wants
    this.lastView = '';
    this.isOnScreen = true;
    this.hasFocus = false;
    this.wantsFocus = false; // the page asked before there was a stage
    this.wantsLock = false;
    /** @type {string[]} */
    this.lastGamepads = [];
    this.gamepadTimer = 0;
    this.watchView();
    this.watchElement();
    this.listen(window, 'gamepadconnected', () => this.pollGamepads());
  }

  /** @param {EventTarget} target @param {string} type @param {(event: any) => void} listener */
  listen(target, type, listener) {
    target.addEventListener(type, listener, {passive: false, signal: this.signal});
  }

  // The module has started with this view, and has missed all since.
  /** @param {string} firstView */
  catchUp(firstView) {
    this.lastView = firstView;
    this.lastGamepads = [];
    this.reportView();
    if (this.hasFocus)
      this.tell({kind: 'focus', on: true});
    this.pollGamepads();
  }

  // The view

  // The element's content box, in the page's viewport.
  box() {
    const {element} = this;
    const style = getComputedStyle(element), box = element.getBoundingClientRect();
    const [left, top, right, bottom] = ['left', 'top', 'right', 'bottom'].map(
        side => parseFloat(style.getPropertyValue(`padding-${side}`)) || 0);
    return {
      left: box.left + element.clientLeft + left,
      top: box.top + element.clientTop + top,
      width: Math.round(element.clientWidth - left - right),
      height: Math.round(element.clientHeight - top - bottom),
    };
  }

  // The view as it is now, which from now on counts as reported.
  takeView() {
    const {left, top, width, height} = this.box();
    const view = {
      width, height, scale: devicePixelRatio,
      screenWidth: screen.width, screenHeight: screen.height,
      isFullscreen: this.element.matches(':fullscreen'),
      isHidden: !this.isOnScreen, isPageHidden: this.page.hidden,
    };
    this.lastView = JSON.stringify(view);
    return {kind: 'view', left, top, ...view};
  }

  // Not for a mere move: many modules make their canvas again at each change of the view.
  reportView() {
    const before = this.lastView, view = this.takeView();
    if (this.lastView !== before)
      this.tell(view);
  }

  watchView() {
    const report = () => this.reportView();
    const sizes = new ResizeObserver(report);
    const positions = new IntersectionObserver(entries => {
      this.isOnScreen = entries[entries.length - 1].isIntersecting;
      report();
    });
    for (const observer of [sizes, positions]) {
      observer.observe(this.element);
      this.signal.addEventListener('abort', () => observer.disconnect());
    }
    this.listen(window, 'resize', report); // as after zooming
    this.listen(this.page, 'visibilitychange', report);
    this.listen(this.page, 'fullscreenchange', report);
  }

  // Events

  // The element itself gets input while it holds the pointer, and as the pointer comes and goes.
  watchElement() {
    const classes = {...INPUT_EVENTS, mouseenter: INPUT.mouse, mouseleave: INPUT.mouse};
    for (const [type, inputClass] of Object.entries(classes)) {
      this.listen(this.element, type, event => {
        if (event.isTrusted && this.classes & inputClass)
          this.report(event, this.box());
      });
    }
    this.listen(this.page, 'pointerlockchange', () => this.reportLock());
    this.listen(this.page, 'pointerlockerror', () => this.reportLock());
  }

  /** @param {Window} stageWindow */
  watchStage(stageWindow) {
    for (const [type, inputClass] of Object.entries(INPUT_EVENTS)) {
      this.listen(stageWindow, type, event => {
        if (type === 'mousedown') // a module expects the focus before the click
          this.changeFocus(true);
        if (this.classes & inputClass)
          this.report(event, {left: 0, top: 0});
        this.repeat(event);
      });
    }
    this.listen(stageWindow, 'focus', () => this.changeFocus(true));
    this.listen(stageWindow, 'blur', () => this.changeFocus(false));
    if (this.wantsFocus)
      this.focus();
  }

  /** @param {any} event */
  repeat(event) {
    /** @type {any} */
    const fields = {};
    for (const name in event)
      fields[name] = event[name];
    Object.assign(fields, {view: this.page.defaultView, relatedTarget: null});
    if ('clientX' in event) {
      const {left, top} = this.box();
      Object.assign(fields, {clientX: event.clientX + left, clientY: event.clientY + top});
    }
    const copy = new fields.view[event.constructor.name](event.type, fields);
    if (!this.element.dispatchEvent(copy) && event.type !== 'mousedown')
      event.preventDefault();
  }

  /** @param {any} event @param {{left: number, top: number}} corner of the view, for the event */
  report(event, corner) {
    const tell = (/** @type {object} */ fields) =>
      this.tell({kind: event.type, modifiers: modifiersOf(event), ...fields});
    const place = (/** @type {Touch | MouseEvent} */ point) =>
      ({x: point.clientX - corner.left, y: point.clientY - corner.top});
    if (isTakenByModule(event))
      event.preventDefault();
    if (event.type === 'wheel') {
      const byPage = event.deltaMode === event.DOM_DELTA_PAGE;
      const unit = event.deltaMode === event.DOM_DELTA_LINE ? PIXELS_IN_A_LINE : 1;
      const x = -event.deltaX * unit, y = -event.deltaY * unit;
      const notch = byPage ? 1 : PIXELS_IN_A_NOTCH;
      tell({x, y, ticksX: x / notch, ticksY: y / notch, byPage});
    } else if (event.type.startsWith('key')) {
      tell({keyCode: event.keyCode, code: event.code});
      if (event.type === 'keydown' && characterOf(event))
        tell({kind: 'keypress', character: characterOf(event)});
    } else if (event.type.startsWith('touch')) {
      for (const touch of event.changedTouches) {
        const {identifier: id, radiusX, radiusY, rotationAngle: angle, force: pressure} = touch;
        tell({id, radiusX, radiusY, angle, pressure, ...place(touch)});
      }
    } else {
      const {movementX, movementY, detail: clicks} = event;
      tell({movementX, movementY, clicks, button: buttonOf(event), ...place(event)});
    }
  }

  // The focus

  focus() {
    const stageWindow = this.stage.window;
    this.wantsFocus = !stageWindow || stageWindow.closed;
    if (stageWindow && !this.wantsFocus)
      stageWindow.focus();
  }

  /** @param {boolean} on */
  changeFocus(on) {
    if (on === this.hasFocus)
      return;
    this.hasFocus = on;
    this.tell({kind: 'focus', on});
    this.element.dispatchEvent(new FocusEvent(on ? 'focus' : 'blur'));
    this.element.dispatchEvent(new FocusEvent(on ? 'focusin' : 'focusout', {bubbles: true}));
  }

  // Gamepads, which have no events

  pollGamepads() {
    const gamepads = navigator.getGamepads().slice(0, 4);
    gamepads.forEach((pad, index) => {
      const state = pad && {axes: pad.axes, buttons: pad.buttons.map(button => button.value)};
      const text = state ? JSON.stringify(state) : '';
      if (text !== (this.lastGamepads[index] || ''))
        this.tell({kind: 'gamepad', index, isConnected: !!pad, name: pad && pad.id, ...state});
      this.lastGamepads[index] = text;
    });
    clearTimeout(this.gamepadTimer);
    if (gamepads.some(Boolean) && !this.signal.aborted)
      this.gamepadTimer = setTimeout(() => this.pollGamepads(), 1000 / 60);
  }

  // The module's requests

  /** @param {boolean} on */
  requestLock(on) {
    if (on || this.holdsLock())
      this.wantsLock = true; // it is owed an answer either way
    if (on && !this.holdsLock())
      Promise.resolve(this.element.requestPointerLock()).catch(() => this.reportLock());
    else if (!on && this.holdsLock())
      this.page.exitPointerLock();
    else
      this.reportLock();
  }

  holdsLock() {
    return /** @type {Document} */ (this.element.getRootNode()).pointerLockElement === this.element;
  }

  reportLock() {
    if (this.wantsLock)
      this.tell({kind: 'lock', on: this.holdsLock()});
    this.wantsLock = this.wantsLock && this.holdsLock();
  }

  /** @param {boolean} on */
  requestFullscreen(on) {
    const refuse = () => this.tell(this.takeView());
    if (on === this.element.matches(':fullscreen'))
      refuse();
    else
      (on ? this.element.requestFullscreen() : this.page.exitFullscreen()).catch(refuse);
  }
}
