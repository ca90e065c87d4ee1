#nullable enable

namespace Lockstep.Netcode
{
    /// <summary>Something to show or play. Cues are output, and no part of the state. The value of
    /// one whose kind is "warning" also goes to the server's log.</summary>
    public readonly struct Cue
    {
        /// <summary>For a game's <see cref="Game{TMatch}.Cues"/>.</summary>
        public Cue(string kind, string value, string subject = "", int seat = Seats.None)
            : this(0, seat, kind, value, subject)
        {
        }

        internal Cue(int frame, int seat, string kind, string value, string subject) =>
            (Frame, Seat, Kind, Value, Subject) = (frame, seat, kind, value, subject);

        /// <summary>Whose step gave it. Lockstep fills this in.</summary>
        public int Frame { get; }

        /// <summary>Who it is for, or <see cref="Seats.None"/> for all.</summary>
        public int Seat { get; }

        /// <summary>The game's own word, such as "sound".</summary>
        public string Kind { get; }

        /// <summary>Which of that kind, such as "door_opens".</summary>
        public string Value { get; }

        /// <summary>The game's name for what it happens to, or "".</summary>
        public string Subject { get; }
    }

    /// <summary>With rollback, a cue is first predicted, and later confirmed or cancelled.</summary>
    public enum CueStage
    {
        /// <summary>Start to play it.</summary>
        Predicted = 0,

        /// <summary>It did happen.</summary>
        Confirmed = 1,

        /// <summary>It did not: stop it.</summary>
        Cancelled = 2,
    }

    /// <summary>Where a player's character is, and what it is doing.</summary>
    public struct CharacterPose
    {
        /// <summary>One metre or one degree: the numbers are Q16.16.</summary>
        public const int One = 1 << 16;

        /// <summary>In metres, times <see cref="One"/>.</summary>
        public int X { get; set; }

        /// <inheritdoc cref="X"/>
        public int Y { get; set; }

        /// <inheritdoc cref="X"/>
        public int Z { get; set; }

        /// <summary>In degrees, times <see cref="One"/>.</summary>
        public int Facing { get; set; }

        /// <summary>One of a fixed set of names, or null.</summary>
        public string? Animation { get; set; }

        /// <summary>How far into it, in frames.</summary>
        public int AnimationFrame { get; set; }
    }
}
