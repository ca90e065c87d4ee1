using System;
using Lockstep.Netcode;

public sealed class Race : IMatch
{
    public static readonly Game<Race> Game = new("race", rules: 1, setup => new Race())
    {
        Schema = { new Table("runner", Seats.Max, new Field("metres")) },
        Over = race => race.Winner >= 0,
        Result = (race, json) => json.Write($"{{\"winner\":{race.Winner}}}"),
    };

    public int[] Metres { get; } = new int[Seats.Max];
    public int Winner => Array.FindIndex(Metres, metres => metres >= 100);

    public void Step(Frame frame)
    {
        for (int seat = 0; seat < frame.Seats; seat++)
            Metres[seat] += (int)(frame.Inputs[seat] & 1);
    }

    public void Save(Sink snapshot) => snapshot.Write(Metres);

    public bool Load(ReadOnlySpan<byte> snapshot)
    {
        var reader = new SnapshotReader(snapshot);
        reader.Read(Metres);
        return reader.IsDone;
    }
}
