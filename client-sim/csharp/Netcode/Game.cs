#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstep.Netcode
{
    /// <summary>The state of one match. The same setup and the same frames must give the same state
    /// on every machine. If it is <see cref="IDisposable"/>, Lockstep disposes of it.</summary>
    public interface IMatch
    {
        /// <summary>Runs one frame.</summary>
        void Step(Frame frame);

        /// <summary>Writes the whole state, in up to 16 MiB. Equal states must give equal
        /// bytes.</summary>
        void Save(Sink snapshot);

        /// <summary>Replaces the whole state. The bytes come from a network or a file: refuse any
        /// that could make another call misbehave.</summary>
        bool Load(ReadOnlySpan<byte> snapshot);
    }

    /// <summary>What a match starts from. Copy what you keep of its spans.</summary>
    public ref struct Setup
    {
        string? world, options;

        /// <summary>The only source of randomness.</summary>
        public ulong Seed { get; set; }

        /// <summary>How many there are. All are empty until someone joins.</summary>
        public int Seats { get; set; }

        /// <summary>Frames a second.</summary>
        public int TickHz { get; set; }

        /// <summary>The version to play by; an old replay asks for an old one.</summary>
        public uint Rules { get; set; }

        /// <summary>Which level or mode to play, in the game's own words.</summary>
        public string World { readonly get => world ?? ""; set => world = value; }

        /// <summary>What the backend ordered, such as the mode and the teams, or "".</summary>
        public string Options { readonly get => options ?? ""; set => options = value; }

        /// <summary>The server's <c>--content</c>, the same for everyone; may be empty.</summary>
        public ReadOnlySpan<byte> Content { get; set; }

        /// <summary>What <see cref="Game{TMatch}.OpenContent"/> made of it; only read it.</summary>
        public object? Opened { get; set; }

        /// <summary>What <see cref="Game{TMatch}.Persist"/> wrote in an earlier match; empty for a
        /// fresh start.</summary>
        public ReadOnlySpan<byte> Progress { get; set; }
    }

    /// <summary>What one word of a seat's input may hold.</summary>
    public readonly struct InputBits
    {
        /// <summary>Describes it.</summary>
        public InputBits(uint legal, uint press = 0) => (Legal, Press) = (legal, press);

        /// <summary>Other bits are cleared and counted; 0 means all.</summary>
        public uint Legal { get; }

        /// <summary>A late press of one of these is carried into the next frame.</summary>
        public uint Press { get; }
    }

    /// <summary>A bot's own memory: no part of the state.</summary>
    public readonly ref struct BotMemory
    {
        internal BotMemory(ulong seed, Span<uint> words)
        {
            Seed = seed;
            Words = words;
        }

        /// <summary>Differs from bot to bot.</summary>
        public ulong Seed { get; }

        /// <summary>62 words that start as zero. The default bot's input uses the first
        /// three.</summary>
        public Span<uint> Words { get; }
    }

    /// <summary>Gives a match at frame 0. To refuse the setup, throw.</summary>
    public delegate TMatch MatchFactory<out TMatch>(Setup setup);

    /// <summary>See <see cref="Game{TMatch}.OpenContent"/>.</summary>
    public delegate object ContentOpener(ReadOnlySpan<byte> content);

    /// <summary>See <see cref="Game{TMatch}.Predict"/>.</summary>
    public delegate CharacterPose? Predictor<in TMatch>(TMatch match, int seat, ReadOnlySpan<uint> inputs);

    /// <summary>See <see cref="Game{TMatch}.BotInput"/>.</summary>
    public delegate void BotInput<in TMatch>(TMatch match, int seat, BotMemory memory, Span<uint> input);

    /// <summary>See <see cref="Game{TMatch}.BotCommand"/>.</summary>
    public delegate void BotCommand<in TMatch>(TMatch match, int seat, BotMemory memory, Sink command);

    /// <summary>A game: what it is, and the hooks by which Lockstep runs it. Every property that
    /// can be set is optional. Set them before you use the game. A hook only reads its match,
    /// unless it says otherwise.</summary>
    public sealed class Game<TMatch> where TMatch : class, IMatch
    {
        /// <summary>Describes it.</summary>
        public Game(string name, uint rules, MatchFactory<TMatch> create)
        {
            Name = name;
            Rules = rules;
            Create = create ?? throw new ArgumentNullException(nameof(create));
        }

        /// <summary>Up to 31 bytes; a client must give the server's.</summary>
        public string Name { get; }

        /// <summary>Raise it whenever the same frames would give another state.</summary>
        public uint Rules { get; }

        /// <summary>Gives a match at frame 0.</summary>
        public MatchFactory<TMatch> Create { get; }

        /// <summary>The oldest that it still plays by. Default: <see cref="Rules"/>.</summary>
        public uint OldestRules { get; set; }

        /// <summary>The only rate that it runs at. Default: any.</summary>
        public int TickHz { get; set; }

        /// <summary>One for each word of a seat's input, up to 16. Default: one word, with any
        /// bits and no presses.</summary>
        public IList<InputBits> Input { get; } = new List<InputBits>();

        /// <summary>The size of a player's command, up to 16,384. Default: 128.</summary>
        public int MaxCommandBytes { get; set; }

        /// <summary>Each player's budget for commands, up to 65,536. Default: 4 commands a second,
        /// of any size.</summary>
        public int CommandBytesPerSecond { get; set; }

        /// <summary>The state is in static fields, so a process can hold only one match.</summary>
        public bool UsesGlobals { get; set; }

        /// <summary>What a match saves. Without it a desync is reported by byte offset.</summary>
        public IList<Table> Schema { get; } = new List<Table>();

        /// <summary>For the operator's console.</summary>
        public IList<ConsoleCommand<TMatch>> Commands { get; } = new List<ConsoleCommand<TMatch>>();

        /// <summary>Checks and prepares content once, for all the matches that share it. To refuse
        /// it, throw. A result that is <see cref="IDisposable"/> is disposed of after them.</summary>
        public ContentOpener? OpenContent { get; set; }

        /// <summary>Covers all that a match saves. Default: a hash of just that.</summary>
        public Func<TMatch, ulong>? Checksum { get; set; }

        /// <summary>True makes the frame just run the last. Default: never.</summary>
        public Func<TMatch, bool>? Over { get; set; }

        /// <summary>Writes one JSON value, for the signed result. Default: null.</summary>
        public Action<TMatch, Sink>? Result { get; set; }

        /// <summary>Writes what outlasts the match, for a later <see cref="Setup.Progress"/>. The
        /// server stores it at the end, and whenever <see cref="Checkpoints"/> changes.</summary>
        public Action<TMatch, Sink>? Persist { get; set; }

        /// <summary>How many checkpoints the match has reached. Default: 0.</summary>
        public Func<TMatch, int>? Checkpoints { get; set; }

        /// <summary>The cues of the last step: a list that each step clears and fills.</summary>
        public Func<TMatch, IReadOnlyList<Cue>>? Cues { get; set; }

        /// <summary>Writes JSON for the server's pages: what never changes in a match.</summary>
        public Action<TMatch, Sink>? Map { get; set; }

        /// <summary>Writes JSON for the server's pages: what a seat sees now, or everything for
        /// <see cref="Seats.None"/>.</summary>
        public Action<TMatch, int, Sink>? View { get; set; }

        /// <summary>Guesses where a seat's character will be after these inputs, which have all the
        /// words of one frame after another. With none it gives the confirmed pose. Null if the
        /// seat has no character.</summary>
        public Predictor<TMatch>? Predict { get; set; }

        /// <summary>Gives the first match the state of the second, which has the same setup. It
        /// makes a rollback quicker. Default: save, and then load.</summary>
        public Action<TMatch, TMatch>? Copy { get; set; }

        /// <summary>Sets the words of a bot's next input, which start as zero. Default: random
        /// legal bits.</summary>
        public BotInput<TMatch>? BotInput { get; set; }

        /// <summary>What it writes, if anything, is sent as that bot's command.</summary>
        public BotCommand<TMatch>? BotCommand { get; set; }

        /// <summary>Edits the state in a seat's favour, to try the referee. Default: alters a saved
        /// value.</summary>
        public Action<TMatch, int>? Cheat { get; set; }
    }
}
