"""A melee played one trial and one die at a time. It shares no code or table with Oddsmith."""

import math
import random
import statistics
from collections import Counter
from dataclasses import dataclass, field, replace

POISONS = {"vex": ((0, 0, 1), (1, 4, 0)), "bikh": ((1, 4, 0), (3, 4, 0))}
GROGGY = {"heavy": -3, "normal": -1, "light": 0, None: 0}
HEXES = [(q, r) for q in range(-2, 3) for r in range(-2, 3)]
RINGS = {n: [(q, r) for q, r in HEXES if max(abs(q), abs(r), abs(q + r)) == n] for n in (1, 2)}


def roll(count, sides, bonus=0):
    return sum(random.randint(1, sides) for _ in range(count)) + bonus


def attack_die():
    return roll(1, 20)


def weapon_damage(weapon):
    return roll(*weapon)


def poison_save(needs):
    return roll(1, 20) >= needs


def footing_check(score):
    return roll(1, 20) <= score


def spell_save(needs):
    return roll(1, 20) >= needs


def morale_roll():
    return roll(2, 6)


def fall(fighter, band):
    tenths = roll(1, 12) if band.danger == "dangerous" else 10 * (band.danger == "suicidal")
    share = 1 / 4 if band.danger == "risky" else tenths / 10
    band.hurt(fighter, math.ceil(round(fighter.full * share, 9)), "fall_damage")
    fighter.fled = band.on_a_ledge and fighter.left > 0


def hits(natural, short_by):
    return natural == 20 or (natural > 1 and natural >= short_by)


@dataclass
class Fighter:
    dice: tuple = (0, 0, 15)
    thac0: int = 20
    ac: int = 10
    weapon: tuple = (1, 8, 0)
    dexterity: int = 12
    save: int = 15
    poison: str | None = None
    profession: str | None = None
    oil: bool = False
    sleeper: str | None = None
    sleep_sum: tuple | None = None  # dice for the sum that classes a sleeper
    attacks: list | None = None  # the weapons of each turn, if not just the one
    back: bool = False
    missile: tuple | None = None
    missile_thac0: int | None = None
    morale: int | None = None
    heal: tuple | None = None
    heals: int = 0
    spell: tuple | None = None
    spells: int = 0
    spell_targets: int = 1
    spell_save: str | None = None
    name: str = ""
    turns_taken: int = 0
    full: int = 0
    left: int = 0
    stunned: bool = False
    wiped: bool = False
    threw: bool = False
    fled: bool = False
    disarmed: bool = False
    wakes: int = 0
    rises: int = 1


@dataclass
class Band:
    name: str
    fighters: list
    penalty: int | None = None
    danger: str | None = None
    wading: int = 0
    targeting: str = "random"
    sentries: int | None = None  # None for a side that is not a camp
    shakes: bool = False
    on_a_ledge: bool = False
    began: int = 0
    shocks: int = 0
    tally: Counter = field(default_factory=Counter)

    def standing(self):
        return [fighter for fighter in self.fighters if fighter.left and not fighter.fled]

    def front(self):
        return [fighter for fighter in self.standing() if not fighter.back]

    def choice(self, among):
        return {
            "random": random.choice,
            "in_order": lambda standing: standing[0],
            "weakest": lambda standing: min(standing, key=lambda foe: foe.left),
            "strongest": lambda standing: max(standing, key=lambda foe: foe.left),
        }[self.targeting](among)

    def check_morale(self):
        lost = self.began - len(self.standing())
        before, self.shocks = self.shocks, (lost > 0) + (2 * lost >= self.began)
        if self.shocks > before and any(fighter.morale for fighter in self.fighters):
            rolled = morale_roll()
            for fighter in self.standing():
                fighter.fled = fighter.morale is not None and rolled > fighter.morale

    def hurt(self, fighter, damage, cause):
        dealt = min(damage, fighter.left)
        fighter.left -= dealt
        self.tally[cause] += dealt

    def keeps_feet(self, fighter):
        if self.penalty is None or footing_check(fighter.dexterity + self.penalty):
            return True
        self.tally["fell"] = 1
        fall(fighter, self)
        return False

    def dose(self, fighter, poison, cause):
        if fighter.left:
            failed = not poison_save(fighter.save)
            self.tally["poisoned"] |= failed
            self.hurt(fighter, roll(*POISONS[poison][failed]), cause)


def wake(fighter, now):
    if fighter.wakes > now:
        fighter.rises -= fighter.wakes - now
        fighter.wakes = now


def muster(band):
    band = replace(band, fighters=[replace(f) for f in band.fighters], tally=Counter())
    band.began = len(band.fighters)
    for place, fighter in enumerate(band.fighters):
        fighter.full = fighter.left = roll(*fighter.dice)
        if band.sentries is None:
            continue
        if place < band.sentries:
            fighter.sleeper = None
            continue
        if fighter.sleep_sum:
            total = roll(*fighter.sleep_sum)
            fighter.sleeper = "heavy" if total <= 36 else "normal" if total <= 45 else "light"
        band.tally[f"{fighter.sleeper}_sleepers"] += 1
        fighter.wakes = {"heavy": random.choice((2, 3)), "normal": 2, "light": 1}[fighter.sleeper]
        fighter.rises = fighter.wakes + (fighter.sleeper != "light")
    return band


def throw_oil(place, band, foes):
    thrower, natural, landing = band.fighters[place], attack_die(), (0, 0)
    thrower.threw = True
    if natural == 1:
        landing = (-2, 0)
    elif not hits(natural, thrower.thac0 - 10 - band.wading - max(thrower.dexterity - 15, 0)):
        landing = random.choice(RINGS[1 if roll(1, 20) <= thrower.dexterity else 2])
    if roll(1, 20) >= 18:
        return
    q, r = landing
    burns = dict.fromkeys([(q + 1, r), (q + 1, r - 1), (q, r + 1)], roll(1, 4))
    burns[landing] = roll(2, 4)
    opposite = place * len(foes.fighters) // len(band.fighters)
    for other, foe in enumerate(foes.fighters):
        if damage := burns.get((0, other - opposite)):
            foes.hurt(foe, damage, "grenade_damage")
            wake(foe, 1)
    for other, friend in enumerate(band.fighters):
        here = (-2, 0) if other == place else (-1, other - place)
        band.hurt(friend, burns.get(here, 0), "friendly_fire")


def take_turn(fighter, band, foes, now, **readings):
    if now < fighter.rises:
        return
    if fighter.threw:
        fighter.threw = False
        return
    if fighter.stunned:
        fighter.stunned = False
        return
    if band.shakes and (asleep := [friend for friend in band.standing() if friend.wakes > now]):
        wake(asleep[0], now)
        return
    wounded = [friend for friend in band.standing() if 2 * friend.left <= friend.full]
    if fighter.heals and wounded:
        patient = min(wounded, key=lambda friend: friend.left)
        patient.left = min(patient.left + roll(*fighter.heal), patient.full)
        fighter.heals -= 1
    elif fighter.spells and not (now == fighter.rises and GROGGY[fighter.sleeper]):
        cast(fighter, band, foes, now)
    elif (fighter.back and band.front()) or fighter.weapon is None:
        if fighter.missile and band.keeps_feet(fighter):
            shoot(fighter, band.choice(foes.standing()), band, foes, now)
    elif band.keeps_feet(fighter):
        target = band.choice(foes.front() or foes.standing())
        turns = fighter.attacks or [[fighter.weapon]]
        fighter.turns_taken += 1
        for weapon in turns[(fighter.turns_taken - 1) % len(turns)]:
            if fighter.left and not fighter.fled and target.left and not target.fled:
                strike(fighter, weapon, target, band, foes, now, **readings)


def cast(fighter, band, foes, now):
    fighter.spells -= 1
    among = foes.standing()
    for _ in range(min(fighter.spell_targets, len(among))):
        target = band.choice(among)
        among = [foe for foe in among if foe is not target]
        damage = roll(*fighter.spell)
        if fighter.spell_save and spell_save(target.save):
            damage = damage // 2 if fighter.spell_save == "half" else 0
        foes.hurt(target, damage, "spells")
        if damage:
            wake(target, now)


def shoot(fighter, target, band, foes, now):
    if hits(attack_die(), (fighter.missile_thac0 or fighter.thac0) - target.ac - band.wading):
        damage = roll(*fighter.missile)
        stuns = 4 * damage >= target.left
        target.stunned |= stuns
        foes.hurt(target, damage, "missiles")
        wake(target, now)
        if stuns and target.left:
            foes.keeps_feet(target)


def strike(fighter, weapon, target, band, foes, now, *, criticals=False, first_hit_wipes=False):
    coated = fighter.poison and now <= 10 and not fighter.wiped
    natural, damage = None, None
    if target.wakes > now:
        tenths = roll(1, 6) + (fighter.profession in ("thief", "assassin"))
        damage = math.ceil(target.full * tenths / 10)
        foes.tally["lost_asleep"] += min(damage, target.left)
    else:
        groggy = GROGGY[fighter.sleeper] if now == fighter.rises else 0
        natural, short_by = attack_die(), fighter.thac0 - target.ac - band.wading - groggy
        if hits(natural, short_by):
            doubled = criticals and natural == 20 and short_by <= 18
            damage = weapon_damage(weapon) * (2 if doubled else 1)
    if damage is not None:
        stuns = 4 * damage >= target.left
        target.stunned |= stuns
        foes.hurt(target, damage, "blows")
        wake(target, now)
        if coated:
            foes.dose(target, fighter.poison, "poison_damage")
            fighter.wiped = first_hit_wipes
        if stuns and target.left:
            foes.keeps_feet(target)
    if coated and natural in (1, 2) and fighter.profession != "assassin":
        band.dose(fighter, fighter.poison, "own_poison")


def take_turns(band, foes, now, **readings):
    if foes.standing():
        band.check_morale()
    for fighter in band.fighters:
        if fighter.left and not fighter.fled and foes.standing():
            take_turn(fighter, band, foes, now, **readings)


def fight(red, blue, first=None, rounds=100, **readings):
    return fight_on(muster(red), muster(blue), first, rounds, **readings)


def fight_on(red, blue, first=None, rounds=100, **readings):
    while first is None:
        red_die, blue_die = roll(1, 6), roll(1, 6)
        if red_die != blue_die:
            first = red.name if red_die > blue_die else blue.name
    order = [(red, blue), (blue, red)][:: 1 if first == red.name else -1]
    for band, foes in ((red, blue), (blue, red)):
        for place, fighter in enumerate(band.fighters):
            if fighter.oil and not foes.wading:
                fighter.oil = False
                throw_oil(place, band, foes)
    for now in range(1, rounds + 1):
        for band, foes in order:
            take_turns(band, foes, now, **readings)
        if not (red.standing() and blue.standing()):
            break
    found = Counter(rounds_fought=now, draw=bool(red.standing()) == bool(blue.standing()))
    found["cut_off"] = bool(red.standing() and blue.standing())
    for band, foes in order:
        band.tally["wins"] = bool(band.standing()) and not foes.standing()
        band.tally["hit_points"] = sum(fighter.left for fighter in band.fighters)
        band.tally["losses"] = sum(not fighter.left for fighter in band.fighters)
        band.tally["fled"] = sum(fighter.fled for fighter in band.fighters)
        for fighter in band.fighters:
            found[f"{band.name}.{fighter.name}.out"] |= fighter.left == 0
            found[f"{band.name}.{fighter.name}.hit_points"] += fighter.left
        found.update({f"{band.name}_{name}": value for name, value in band.tally.items()})
        found.update({name: value for name, value in band.tally.items() if "sleep" in name})
    found["watched_is_out"] = red.fighters[0].left == 0
    return found


def disagreements(means, red, blue, trials=3_000, **options):
    """The outcomes whose `means` are over four standard errors from those of slow trials."""
    random.seed(5)
    fights = [fight(red, blue, **options) for _ in range(trials)]
    found = {}
    for outcome, mean in means.items():
        values = [int(one[outcome]) for one in fights]
        slow, error = statistics.fmean(values), statistics.pstdev(values) / math.sqrt(trials)
        if abs(slow - mean) > 4 * error + 3 / trials:
            found[outcome] = (mean, slow)
    return found
