// A client that uses all that an engine's frame might, and counts the garbage that this makes.
#nullable enable
using System;
using Lockstep.Netcode;

sealed class Player : IDisposable
{
    const int SteadyFromFrame = 120, Commands = 10, CommandBytes = 1500;

    readonly Client<Tally> client;
    readonly int[] stages = new int[3];
    readonly byte[] command = new byte[CommandBytes];
    int frames, cues, sent, steadyUpdates, mostAhead, deepest;
    long garbage;
    Cue lastCue;
    CharacterPose pose;
    bool drewPrediction;

    public Player(string ticket, int rollbackFrames)
    {
        var options = new ClientOptions { Ticket = ticket, RollbackFrames = rollbackFrames, OnFrame = _ => frames++ };
        if (rollbackFrames > 0)
            options.OnPredictedCue = (cue, _, stage) => (lastCue, stages[(int)stage]) = (cue, stages[(int)stage] + 1);
        else
            options.OnCue = cue => (lastCue, cues) = (cue, cues + 1);
        client = new Client<Tally>(Tally.Game, options);
    }

    /// <summary>False once the match is over.</summary>
    public bool Update()
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        ClientStatus status = client.Status;
        ReadOnlySpan<uint> input = stackalloc uint[] { (uint)frames / 7 % 2, 500 + (uint)status.Seat };
        ClientState state = client.Update(input);
        if (sent < Commands && frames >= 15 * sent && client.TrySend(command))
            sent++;
        pose = client.Pose ?? pose;
        drewPrediction |= client.PredictedMatch != client.Match;
        mostAhead = Math.Max(mostAhead, status.PredictedFrames);
        deepest = Math.Max(deepest, status.RollbackDepth);
        if (status.Frame >= SteadyFromFrame && state == ClientState.Playing)
        {
            garbage += GC.GetAllocatedBytesForCurrentThread() - before;
            steadyUpdates++;
        }
        return state < ClientState.Ended;
    }

    public string Describe()
    {
        ClientStatus status = client.Status;
        return $"{{\"state\":\"{status.State}\",\"room\":\"{status.Room}\",\"seat\":{status.Seat},\"frames\":{frames}," +
            $"\"checksum\":\"{status.Checksum:x16}\",\"desyncs\":{status.Desyncs},\"match\":{client.Match?.Describe()}," +
            $"\"garbage\":{garbage},\"steady\":{steadyUpdates},\"sent\":{sent * CommandBytes}," +
            $"\"cues\":{cues},\"stages\":[{string.Join(",", stages)}],\"cue\":\"{lastCue.Kind} {lastCue.Value}\",\"cue_frame\":{lastCue.Frame}," +
            $"\"pose\":\"{pose.Animation} {pose.AnimationFrame}\",\"x\":{pose.X},\"ahead\":{mostAhead},\"rollbacks\":{status.Rollbacks}," +
            $"\"depth\":{deepest},\"copies\":{Tally.Copies},\"drew_prediction\":{(drewPrediction ? "true" : "false")}}}";
    }

    public void Dispose() => client.Dispose();
}
