#nullable enable
using System;
using System.Text;
using Lockstep.Netcode.Interop;

namespace Lockstep.Netcode
{
    /// <summary>The places in a match, which are numbered from 0.</summary>
    public static class Seats
    {
        /// <summary>The most players in one match.</summary>
        public const int Max = 128;

        /// <summary>In place of a seat: no one, or everyone.</summary>
        public const int None = -1;
    }

    /// <summary>One step's worth of everything that changes a match. Apply the events first, in
    /// order. It is good only during the call that it is passed to.</summary>
    public readonly ref struct Frame
    {
        static readonly bool[] NoneFilled = new bool[Netcode.Seats.Max];

        /// <summary>A frame with no events, for a test of your game.</summary>
        public Frame(int number, ReadOnlySpan<uint> inputs, int inputWords = 1)
        {
            Number = number;
            InputWords = inputWords;
            Inputs = inputs;
            Filled = NoneFilled.AsSpan(0, inputs.Length / inputWords);
            Events = default;
        }

        internal unsafe Frame(NativeFrame* frame)
        {
            Number = frame->Number;
            InputWords = frame->InputWords;
            Inputs = new ReadOnlySpan<uint>(frame->Inputs, frame->Seats * frame->InputWords);
            Filled = new ReadOnlySpan<bool>(frame->Filled, frame->Seats);
            Events = new FrameEvents(new ReadOnlySpan<NativeEvent>(frame->Events, frame->EventCount));
        }

        /// <summary>One more than the last. The first is 1.</summary>
        public int Number { get; }

        /// <summary>How many seats the match has, taken or not.</summary>
        public int Seats => Filled.Length;

        /// <summary>The words in each seat's input.</summary>
        public int InputWords { get; }

        /// <summary>Each seat's words in turn; with one word, index it by seat. Zero is no
        /// input.</summary>
        public ReadOnlySpan<uint> Inputs { get; }

        /// <summary>For each seat: its input was late, and the server made this one up.</summary>
        public ReadOnlySpan<bool> Filled { get; }

        /// <summary>What happens besides the inputs; mostly nothing.</summary>
        public FrameEvents Events { get; }

        /// <summary>The words of one seat's input.</summary>
        public ReadOnlySpan<uint> InputOf(int seat) => Inputs.Slice(seat * InputWords, InputWords);
    }

    /// <summary>Ignore any kind that you do not know.</summary>
    public enum FrameEventKind
    {
        /// <summary>A player takes the seat, or returns to it. The text is their name.</summary>
        Join = 1,

        /// <summary>They are gone from it.</summary>
        Leave = 2,

        /// <summary>Bytes from that player, unchecked: chat, a build order.</summary>
        Command = 3,

        /// <summary>What a console command wrote to <see cref="ConsoleCall.Event"/>.</summary>
        Admin = 4,

        /// <summary>What the backend vouches for about a player, as text. It comes once, straight
        /// after their first join.</summary>
        PlayerData = 5,
    }

    /// <summary>Something that happens in a frame, besides the inputs.</summary>
    public readonly ref struct FrameEvent
    {
        internal FrameEvent(in NativeEvent native)
        {
            Kind = native.Kind;
            Seat = native.Seat;
            Data = native.Data.Span;
        }

        /// <summary>What happened.</summary>
        public FrameEventKind Kind { get; }

        /// <summary>Whose it is. An admin's may have <see cref="Seats.None"/>.</summary>
        public int Seat { get; }

        /// <summary>Its bytes.</summary>
        public ReadOnlySpan<byte> Data { get; }

        /// <summary>Its bytes as text, in a new string.</summary>
        public string GetText() => Encoding.UTF8.GetString(Data);
    }

    /// <summary>A frame's events, for <c>foreach</c> or an index.</summary>
    public readonly ref struct FrameEvents
    {
        readonly ReadOnlySpan<NativeEvent> events;

        internal FrameEvents(ReadOnlySpan<NativeEvent> events) => this.events = events;

        /// <summary>How many there are.</summary>
        public int Count => events.Length;

        /// <summary>One of them, from 0.</summary>
        public FrameEvent this[int index] => new FrameEvent(events[index]);

        /// <summary>Goes through them in order.</summary>
        public Enumerator GetEnumerator() => new Enumerator(events.GetEnumerator());

        /// <summary>What <c>foreach</c> uses.</summary>
        public ref struct Enumerator
        {
            ReadOnlySpan<NativeEvent>.Enumerator events;

            internal Enumerator(ReadOnlySpan<NativeEvent>.Enumerator events) => this.events = events;

            /// <summary>The event that it has reached.</summary>
            public FrameEvent Current => new FrameEvent(events.Current);

            /// <summary>False after the last.</summary>
            public bool MoveNext() => events.MoveNext();
        }
    }
}
