// A game that has every hook, and counts all that it is given.
#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using Lockstep.Netcode;

sealed class Tally : IMatch, IDisposable
{
    public const int Frames = 240, FatalFrame = 20;
    const int X = 0, Aim = 1, CommandBytes = 2, DataBytes = 3, Columns = 4;

    public static readonly Game<Tally> Game = new("tally", rules: 3, setup => new Tally(setup))
    {
        OldestRules = 2,
        TickHz = 60,
        Input = { new InputBits(legal: 0x3, press: 0x2), new InputBits(legal: 0xffff) },
        MaxCommandBytes = 2000,
        CommandBytesPerSecond = 65536,
        Schema =
        {
            new Table("match", 1, new Field("frames"), new Field("bonus", FieldType.Fixed)),
            new Table("player", 2, new Field("x"), new Field("aim", FieldType.Unsigned), new Field("bytes", length: 2)),
        },
        Commands =
        {
            new("bonus", "POINTS", "Give points", (tally, call) => tally.Bonus(call)) { Alias = "b" },
            new("boom", "", "Throw", (_, _) => throw new InvalidOperationException("the command blew up")),
        },
        OpenContent = content => new Level(Encoding.UTF8.GetString(content)),
        Checksum = tally => tally.Checksum(),
        Over = tally => tally.frames == Frames,
        Result = (tally, json) => json.Write(tally.Describe()),
        Persist = (tally, progress) => progress.Write(tally.earlierMatches + 1),
        Checkpoints = tally => tally.frames / 100,
        Cues = tally => tally.cues,
        Map = (tally, json) => json.Write($"{{\"level\":\"{tally.level.Name}\"}}"),
        View = (_, seat, json) => json.Write($"{{\"seen_by\":{seat}}}"),
        Predict = (tally, seat, inputs) => tally.Predict(seat, inputs),
        Copy = (to, from) => to.CopyFrom(from),
        BotInput = (_, seat, memory, input) =>
        {
            input[0] = ++memory.Words[61] % 2;
            input[1] = 100 + (uint)seat;
        },
        BotCommand = (_, _, memory, command) => command.Write(memory.Words[60]++ == 0 ? "12345" : ""),
        Cheat = (tally, seat) => tally.players[seat * Columns + X] += 1000,
    };

    readonly int[] players = new int[2 * Columns];
    readonly List<Cue> cues = new(8);
    readonly Level level;
    readonly string world, options;
    readonly int earlierMatches;
    int frames, bonus;

    Tally(Setup setup)
    {
        if (setup.World == "nowhere")
            throw new ArgumentException("there is no such world");
        (level, world, options) = ((Level)setup.Opened!, setup.World, setup.Options);
        earlierMatches = new SnapshotReader(setup.Progress).ReadInt32();
        Alive++;
    }

    /// <summary>Matches and levels that have not been disposed of.</summary>
    public static int Alive { get; private set; }
    public static int Copies { get; private set; }

    public void Step(Frame frame)
    {
        if (world == "fatal" && frame.Number == FatalFrame)
            throw new InvalidOperationException("the step blew up");
        frames++;
        cues.Clear();
        foreach (FrameEvent e in frame.Events)
        {
            if (e.Kind == FrameEventKind.Command)
                players[e.Seat * Columns + CommandBytes] += e.Data.Length;
            if (e.Kind == FrameEventKind.PlayerData)
                players[e.Seat * Columns + DataBytes] += e.GetText().Length;
            if (e.Kind == FrameEventKind.Admin)
                bonus += new SnapshotReader(e.Data).ReadInt32() << 16;
        }
        for (int seat = 0; seat < frame.Seats; seat++)
        {
            ReadOnlySpan<uint> input = frame.InputOf(seat);
            players[seat * Columns + X] += (int)(input[0] & 1);
            players[seat * Columns + Aim] = Math.Max(players[seat * Columns + Aim], (int)input[1]);
            if ((input[0] & 1) != 0)
                cues.Add(new Cue("sound", "足音", seat == 0 ? "first" : "second"));
        }
    }

    public void Save(Sink snapshot)
    {
        snapshot.Write(frames);
        snapshot.Write(bonus);
        snapshot.Write(players);
    }

    public bool Load(ReadOnlySpan<byte> snapshot)
    {
        var reader = new SnapshotReader(snapshot);
        (frames, bonus) = (reader.ReadInt32(), reader.ReadInt32());
        reader.Read(players);
        return reader.IsDone;
    }

    public void Dispose() => Alive--;

    public string Describe() =>
        $"{{\"level\":\"{level.Name}\",\"options\":\"{options}\",\"earlier\":{earlierMatches},\"bonus\":{bonus >> 16}," +
        $"\"frames\":{frames},\"players\":[{string.Join(",", players)}]}}";

    // Its top bits show that it is the one in use.
    ulong Checksum()
    {
        uint sum = (uint)(frames + bonus);
        foreach (int value in players)
            sum = sum * 31 + (uint)value;
        return 0xc0ffee00_00000000 | sum;
    }

    bool Bonus(ConsoleCall call)
    {
        if (!int.TryParse(call.Arguments[0], out int points))
        {
            call.Text.Write("that is no number");
            return false;
        }
        call.Json.Write($"{{\"seat\":{call.Seat},\"had\":{bonus >> 16}}}");
        call.Event.Write(points);
        return true;
    }

    CharacterPose Predict(int seat, ReadOnlySpan<uint> inputs)
    {
        int x = players[seat * Columns + X];
        for (int word = 0; word < inputs.Length; word += 2)
            x += (int)(inputs[word] & 1);
        return new CharacterPose { X = x * CharacterPose.One / 100, Animation = "run", AnimationFrame = 7 };
    }

    void CopyFrom(Tally other)
    {
        (frames, bonus) = (other.frames, other.bonus);
        other.players.CopyTo(players, 0);
        Copies++;
    }

    sealed class Level : IDisposable
    {
        public Level(string name)
        {
            Name = name != "broken" ? name : throw new FormatException("the level is broken");
            Alive++;
        }

        public string Name { get; }

        public void Dispose() => Alive--;
    }
}
